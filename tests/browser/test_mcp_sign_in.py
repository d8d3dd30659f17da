import pytest
from playwright.sync_api import expect

from conversations.models import McpServer
from tests.fake_provider import Call, Reply
from tests.support.people import browser_like_client
from tests.tools.test_sign_in import added


@pytest.fixture
def issuer(server, admin, restore_site):
    with browser_like_client(server, admin) as admins, added(admins) as (_, issuer):
        McpServer.objects.update(trusted_tools=["whoami"])
        yield issuer


def sign_in(page, name):
    page.get_by_role("link", name="Sign in to wiki").click()
    page.get_by_role("link", name="Sign in at 127.0.0.1").click()
    page.get_by_label("Name").fill(name)
    page.get_by_role("button", name="Allow").click()


def test_signing_in_from_the_tools_list_and_from_a_call_keeps_the_place_and_the_draft(open_tab, fake, issuer):
    fake.script(*[Reply(calls=[Call("wiki__whoami", {})]), Reply("Done.")] * 2)
    tab = open_tab()
    page, box = tab.page, tab.page.locator("#composer textarea[name=text]")
    box.fill("Who am I?")
    page.get_by_role("button", name="Tools").click()
    sign_in(page, "ann")
    expect(box).to_have_value("Who am I?")
    page.get_by_role("button", name="Tools").click()
    expect(page.get_by_role("link", name="Signed in to wiki")).to_be_visible()
    page.get_by_role("checkbox", name="wiki__whoami").check()

    issuer.access.clear()
    issuer.refresh.clear()
    tab.send("Who am I?")
    box.fill("And now?")
    place = page.url
    sign_in(page, "ann at work")
    expect(box).to_have_value("And now?")
    assert page.url == place
    tab.send("And now?")
    expect(tab.last.locator(".tool summary")).to_contain_text("= ann at work")
