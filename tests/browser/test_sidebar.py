from playwright.sync_api import expect

from conversations.models import Conversation


def choose(tab, title, action):
    sidebar = tab.page.get_by_role("navigation")
    sidebar.get_by_role("link", name=title).hover()
    sidebar.get_by_role("button", name=f"Menu for {title}").click()
    sidebar.get_by_role("button", name=action, exact=True).click()


def listed(tab):
    return tab.page.locator("#listing :is(h2, a)")


def test_rename_pin_archive_and_delete(open_tab, api):
    api.chat("alpha")
    _, turns = api.chat("beta")
    tab, other = open_tab(turns[-1]["url"]), open_tab(turns[-1]["url"])
    expect(listed(tab)).to_have_text(["Today", "beta", "alpha"])

    choose(tab, "beta", "Rename")
    expect(tab.page.get_by_label("Title")).to_be_focused()
    tab.page.keyboard.type("gamma\n")
    expect(tab.page.get_by_role("heading", name="gamma")).to_be_visible()
    choose(tab, "alpha", "Pin")
    expect(listed(other)).to_have_text(["Pinned", "alpha", "Today", "gamma"])

    choose(tab, "alpha", "Archive")
    expect(listed(tab)).to_have_text(["Today", "gamma"])
    tab.page.get_by_role("button", name="Archived chats").click()
    expect(listed(tab)).to_have_text(["Archived", "alpha"])
    choose(tab, "alpha", "Unarchive")
    tab.page.get_by_role("button", name="Back to chats").click()

    choose(tab, "gamma", "Delete")
    expect(tab.page.get_by_role("dialog")).to_contain_text("2 turns on 1 branch.")
    tab.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(listed(tab)).to_have_text(["Pinned", "alpha"])
    tab.shows()
    expect(tab.notice).to_be_hidden()
    expect(other.page.locator("#undo")).to_contain_text("has been deleted")


def test_a_long_list_comes_in_pages(open_tab, user):
    Conversation.objects.bulk_create(Conversation(owner=user, title=f"Chat {n}") for n in range(70))
    tab = open_tab()
    expect(tab.page.locator("#listing a")).to_have_count(50)
    tab.page.get_by_role("button", name="Show more").click()
    expect(tab.page.locator("#listing a")).to_have_count(70)


def test_a_new_system_prompt_and_model_apply_from_the_next_message(open_tab, api, fake):
    tab = open_tab(api.chat("one")[1][-1]["url"])
    tab.page.get_by_role("button", name="Conversation menu").click()
    tab.page.get_by_role("button", name="Conversation settings").click()
    tab.page.get_by_role("textbox", name="System prompt").fill("Answer in French.")
    tab.page.get_by_role("dialog").get_by_label("Model", exact=True).select_option("openai/model-b")
    tab.page.get_by_role("button", name="Save").click()
    expect(tab.page.get_by_role("button", name="System prompt: Answer in French.")).to_be_visible()
    tab.send("two")
    assert fake.requests[-1].messages[0] == ("system", "Answer in French.")
    assert fake.requests[-1].model == "model-b"


def test_on_a_phone_the_list_and_the_map_are_drawers(open_tab, api):
    _, turns = api.chat("one")
    api.edit(turns[0], "uno")
    tab = open_tab()
    tab.page.set_viewport_size({"width": 390, "height": 760})
    tab.page.get_by_role("button", name="Conversations").click()
    tab.page.get_by_role("link", name="one 2 branches").click()
    tab.shows("uno", "Answer to: uno")
    tab.page.get_by_role("button", name="Branches").click()
    tab.map_row("one").click()
    tab.shows("one", "Answer to: one")
    expect(tab.page.get_by_role("tree")).to_be_hidden()
