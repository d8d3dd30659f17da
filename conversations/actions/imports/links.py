"""Links imported notes to sources in other conversations, which can come in before or after them."""

from contextlib import suppress

from django.db.models import Exists, OuterRef

from conversations.actions.changes import changing_turn
from conversations.core.errors import Busy, NotFound
from conversations.models import Source, User
from conversations.queries import access
from conversations.queries.known_turns import turns_with_keys


def link_sources(user: User) -> None:
    own = access.own_turns(user)
    imported = Source.objects.filter(Exists(own.filter(pk=OuterRef("note")).exclude(import_key=None)))
    lost = list(imported.exclude(Exists(own.filter(pk=OuterRef("turn")))))
    if not lost:
        return
    ends = turns_with_keys(user, [source.turn_id for source in lost])
    for source in lost:
        if end := ends.get(source.turn_id):
            with suppress(NotFound, Busy), changing_turn(user, source.note_id) as note:
                note.sources.filter(pk=source.pk).update(turn=end)
                note.revision = note.conversation.revision
                note.save(update_fields=["revision"])
