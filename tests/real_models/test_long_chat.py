"""A long chat in the browser, with a file, a tool and a fork, across both real servers."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import launched_chromium
from tests.browser.tab import Tab
from tests.browser.test_attachments import choose
from tests.real_models.servers import LLAMA_WINDOW
from tests.support.server import PASSWORD

AT_OLLAMA, AT_LLAMA = "ollama/able:latest", "llama/able"
# Each digit is a token, so this is three times what four characters to a token would make it.
READINGS = "".join(f"{day},{day * 7919 % 1000},{day * 104729 % 10000}\n" for day in range(330)).encode()


@pytest.fixture
def tab(new_server, ollama, llama):
    server = new_server(
        OLLAMA_BASE_URL=ollama.url, COPPICE_DEFAULT_MODEL=AT_OLLAMA, COPPICE_AUTO_TITLE="false"
    )
    server.run("createuser", "owner", "--admin", "--password-stdin", stdin=PASSWORD)
    with launched_chromium() as chromium:
        tab = Tab(chromium.new_page(), server.url).open("/").sign_in().open("/settings/new-connection/")
        tab.page.locator("[name=kind]").select_option("compatible")
        tab.page.locator("[name=name]").fill("llama")
        tab.page.locator("[name=base_url]").fill(f"{llama.url}/v1")
        tab.page.get_by_role("button", name="Save and test").click()
        expect(tab.page.get_by_text("Connected")).to_be_visible()
        yield tab.open("/")


def say(tab, text):
    tab.send(text, until=re.compile("."))
    # A summary of the file takes minutes where the model shares two cores with other tests.
    expect(tab.last).not_to_have_attribute("data-status", "streaming", timeout=900_000)
    assert tab.last.get_attribute("data-status") == "complete", tab.last.inner_text()


def shown_as_sent(tab, server):
    """The last reply's last body, once the server has counted it afresh and agreed with the page."""
    tab.act(tab.last, "What was sent")
    expect(tab.dialog).to_be_visible()
    counts = tab.dialog.get_by_text(re.compile(r"^[\d,]+ in ·")).inner_text()
    body = json.loads(tab.dialog.locator("details pre").text_content())
    tab.dialog.get_by_role("button", name="Close").click()
    count = int(counts.split()[0].replace(",", ""))
    assert server.count(body) == count
    return json.dumps(body["messages"]), count


def test_each_servers_count_agrees_with_what_is_shown_as_sent(tab, ollama, llama):
    tab.page.get_by_role("button", name="Tools").click()
    tab.page.get_by_role("checkbox", name="calculator").check()
    tab.page.keyboard.press("Escape")
    say(tab, "Work out 6*7")
    expect(tab.last.locator(".tool summary")).to_contain_text("= 42")
    shown_as_sent(tab, ollama)

    choose(tab, **{"readings.csv": READINGS})
    say(tab, "These are my readings. Say thank you.")
    say(tab, "What is the capital of France?")
    messages, count = shown_as_sent(tab, ollama)
    assert count > 4096
    assert all(words in messages for words in ("Work out 6*7", "readings.csv", "329,351,5841"))
    planned = int(tab.page.locator("#meter").get_attribute("data-planned"))
    assert count < planned < count + 100

    # The file seems to fit llama.cpp's window, and does not.
    tab.fork_at(tab.turns.nth(3))
    tab.page.locator("#composer-model").select_option(AT_LLAMA)
    say(tab, "What is the capital of Italy?")
    expect(tab.last).to_contain_text("found this branch too long")
    messages, count = shown_as_sent(tab, llama)
    assert count < LLAMA_WINDOW
    assert "France" not in messages
    assert json.loads(messages)[0]["role"] == "system"

    say(tab, "Work out 5*9")
    expect(tab.last.locator(".tool summary")).to_contain_text("= 45")
    shown_as_sent(tab, llama)
