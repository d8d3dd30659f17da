"""A note names its sources, which are on other branches."""

from conversations.live.watch import Watch, WatchRequest


def test_a_note_is_drawn_again_when_its_sources_name_moves_on(user, api):
    conversation, (_, first, _, source) = api.chat("One", "Two")
    api.ok("PUT", f"/turns/{source['id']}/name", name="Elm")
    here = api.regenerate(first)
    api.ok("POST", f"/turns/{here['id']}/bring-back", sources=[source["id"]], text="In short.")
    [note] = [turn for turn in api.turns(conversation) if turn["role"] == "note"]
    watch = Watch(WatchRequest(view=1, conversation=conversation, end=note["id"]))

    def drawn():
        contents = [frame.get("content", "") for frame in watch.changes(user).frames]
        return [html for html in contents if "In short." in html]

    assert ["Elm" in html for html in drawn()] == [True]
    api.ok("POST", f"/turns/{source['id']}/edit", text="Reworded")
    assert ["Elm" in html for html in drawn()] == [False]
    api.regenerate(source)
    assert drawn() == []
