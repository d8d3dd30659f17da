import pytest
from playwright.sync_api import expect

from conversations.actions.connections import remember_listing
from conversations.models import Connection
from tests.fake_provider.listings import WithoutListing


@pytest.fixture
def router(restore_site):
    facts = {"supports_vision": True, "input_cost_per_token": 1.25e-6, "output_cost_per_token": 1e-5}
    listing = {
        f"maker/m{n:03}": facts | {"name": f"Birch {n}", "max_input_tokens": 64_000} for n in range(500)
    }
    with WithoutListing(key=None) as provider:
        connection = Connection.objects.create(name="router", kind="compatible", base_url=provider.openai_url)
        remember_listing(connection, listing)
        yield provider


def test_a_model_is_found_by_keyboard_and_outlasts_a_reload(open_tab, router):
    tab = open_tab()
    page, picker = tab.page, tab.page.locator("#composer-model")
    page.get_by_role("button", name="Browse all").press("Enter")
    page.keyboard.type("birch 321")
    page.keyboard.press("Enter")
    expect(picker).to_be_focused()
    expect(picker).to_have_value("router/maker/m321")
    page.reload()
    expect(picker.locator(":checked")).to_have_text("Birch 321")
    tab.message.fill("hello")
    expect(page.locator("#meter")).to_contain_text(" of ")
    tab.send("hello")
    assert [request.model for request in router.requests] == ["maker/m321"]


@pytest.mark.parametrize("composing", [{"isComposing": True}, {"keyCode": 229}])
def test_enter_that_confirms_an_ime_candidate_chooses_no_model(context, open_tab, router, composing):
    tab = open_tab()
    page, finder = tab.page, tab.page.locator("#model-finder")
    let_the_script_come = tab.hold_back("**/model-finder.js")
    page.get_by_role("button", name="Browse all").click()
    words = finder.locator("input")
    words.fill("birch 321")
    words.dispatch_event("keydown", {"key": "Enter"} | composing)
    let_the_script_come()
    expect(finder.get_by_role("button", name="Birch 321")).to_be_visible()
    words.dispatch_event("keydown", {"key": "Enter"} | composing)
    words.fill("birch 322")
    words.press("Enter")
    expect(page.locator("#composer-model")).to_have_value("router/maker/m322")


def test_favourites_come_first_in_a_dialog_and_a_found_model_can_be_asked_too(open_tab, router):
    tab = open_tab()
    page, finder = tab.page, tab.page.locator("#model-finder")
    page.get_by_role("button", name="Browse all").click()
    page.keyboard.type("m400")
    star = finder.get_by_role("button", name="Favourite router/maker/m400")
    for is_pressed in ("true", "false", "true"):
        star.click()
        expect(star).to_have_attribute("aria-pressed", is_pressed)
    finder.get_by_role("button", name="Ask router/maker/m400 too").click()
    expect(page.locator(".also__chosen")).to_contain_text("m400")
    page.get_by_role("button", name="Remove router/maker/m400").click()
    tab.send("hello")

    tab.choose("Conversation settings")
    tab.dialog.get_by_role("button", name="Browse all").click()
    expect(finder.get_by_role("heading").first).to_have_text("Favourites")
    page.keyboard.press("ArrowDown")
    expect(finder.get_by_role("button", name="Birch 400")).to_be_focused()
    page.keyboard.press("ArrowUp")
    page.keyboard.type("m499")
    page.keyboard.press("Enter")
    expect(page.locator("#conversation-model")).to_have_value("router/maker/m499")
    tab.dialog.get_by_role("button", name="Save", exact=True).click()
    tab.send("again")
    assert [request.model for request in router.requests] == ["maker/m499"]
