from base64 import b64encode

from playwright.sync_api import expect

from tests.fake_provider import Reply
from tests.formats.samples import png


def test_the_pages_policy_lets_an_embedded_picture_load(open_tab, api, fake):
    fake.script(Reply([f"![A tree](data:image/png;base64,{b64encode(png()).decode()})"]))
    tab = open_tab(api.chat("Draw")[1][1]["url"])
    expect(tab.page.get_by_alt_text("A tree")).not_to_have_js_property("naturalWidth", 0)


def test_the_printed_export_wraps_long_code(context, api, fake):
    fake.script(Reply(["```\n" + "long_name" * 60 + "\n```"]))
    api.chat("Code")
    page = context.new_page()
    page.set_content(api.http.get("/export", params={"format": "html"}).text)
    is_cut = "(pre) => pre.scrollWidth > pre.clientWidth"
    assert page.locator("pre").evaluate(is_cut)
    page.emulate_media(media="print")
    assert not page.locator("pre").evaluate(is_cut)
