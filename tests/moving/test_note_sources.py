"""A note that was split off has its source in another conversation."""

import pytest

from conversations.actions.tree.split import split_off
from conversations.formats.chats import native
from conversations.models import Turn
from conversations.queries.files import StoredFiles
from conversations.queries.snapshots import snapshot_of
from conversations.queries.tangents import sources_of
from tests.support.people import new_user


@pytest.fixture
def note(api):
    conversation, (_, reply) = api.chat("One")
    _, tangent = api.send(conversation, None, "Aside")
    made = api.ok("POST", f"/turns/{reply['id']}/bring-back", sources=[tangent["id"]], text="A note")
    return Turn.objects.get(pk=made["id"])


@pytest.fixture
def split_and_export(tmp_path):
    def export(note):
        copy = split_off(note.conversation.owner, note.id).turn
        files = tmp_path / "original.json", tmp_path / "split.json"
        for file, turn in zip(files, (note, copy), strict=True):
            turn.conversation.refresh_from_db()
            with file.open("wb") as out:
                native.write([snapshot_of(turn.conversation)], StoredFiles(), out)
        return files

    return export


def notes_of(user):
    notes = Turn.objects.filter(conversation__owner=user, conversation__trashed_at=None, role="note")
    return list(notes.order_by("conversation__created_at"))


def sources_shown_to(user):
    return [source and source.end.text for note in notes_of(user) for source in sources_of(note)]


@pytest.mark.parametrize("order", [list, reversed])
def test_it_finds_its_source_whichever_is_imported_first(note, split_and_export, bring_in, stranger, order):
    for file in order(split_and_export(note)):
        bring_in(stranger, file)
    assert sources_shown_to(stranger) == ["Answer to: Aside"] * 2


def test_it_finds_a_source_that_had_itself_been_imported(note, split_and_export, bring_in, stranger):
    bring_in(stranger, split_and_export(note)[0])
    bring_in(third := new_user(), *split_and_export(*notes_of(stranger)))
    assert sources_shown_to(third) == ["Answer to: Aside"] * 2


def test_it_finds_its_source_while_both_originals_are_in_the_trash(
    api, user, note, split_and_export, bring_in
):
    files = split_and_export(note)
    for each in notes_of(user):
        api.http.delete(f"/conversations/{each.conversation_id}").raise_for_status()
    bring_in(user, *files)
    assert sources_shown_to(user) == ["Answer to: Aside"] * 2


def test_it_is_never_linked_to_someone_elses_copy(note, split_and_export, bring_in, stranger):
    original, split = split_and_export(note)
    bring_in(new_user(), original)
    bring_in(stranger, split)
    [alone] = notes_of(stranger)
    assert (sources_of(alone), alone.sources.get().turn_id) == ([None], note.sources.get().turn_id)


def test_an_id_that_two_conversations_have_links_to_neither(note, split_and_export, bring_in, stranger):
    original, split = split_and_export(note)
    twin = original.with_name("twin.json")
    twin.write_text(original.read_text().replace(str(note.conversation_id), "another chat"))
    assert len(bring_in(stranger, original, twin).new) == 2
    [copy] = bring_in(stranger, split).new
    assert sources_of(Turn.objects.get(conversation=copy, role="note")) == [None]
