"""Finds where a turn's content has gone, in anyone's conversations."""

from collections.abc import Collection, Iterable, Iterator
from uuid import UUID

from django.db.models import Q

from conversations.core.batches import batches
from conversations.core.vocabulary import Role
from conversations.models import Conversation, Source, Turn
from conversations.queries.paths import subtrees_of


def with_copies(turns: Collection[Turn]) -> dict[UUID, Turn]:
    """Also their originals, and those ones' other copies."""
    family: dict[UUID, Turn] = {}
    while turns:
        family |= {turn.id: turn for turn in turns}
        turns = {each for some in batches(turns) for each in relatives_of(some) if each.id not in family}
    return family


def with_copies_and_notes(turn: Turn) -> dict[UUID, Turn]:
    """A note may say the same in other words."""
    traced: dict[UUID, Turn] = {}
    pending = [turn]
    while pending:
        if (start := pending.pop()).id not in traced:
            family = with_copies([start])
            traced |= family
            pending += _notes_drawing_on(family.values())
    return traced


def reworks_of(turns: Collection[Turn]) -> list[Turn]:
    """The takes that were asked to rework them. One from a branch's export knows its reply only by key."""
    keys = {key for turn in turns for key in (turn.id, turn.import_key) if key}
    return [each for some in batches(keys) for each in Turn.objects.filter(reworked_id__in=some)]


def with_split_offs(conversation_ids: Collection[UUID]) -> set[UUID]:
    """And those split off from them in turn."""
    family: set[UUID] = set()
    latest = set(conversation_ids)
    split_offs = list(Conversation.objects.exclude(origin=None).values_list("pk", "origin__conversation"))
    while latest:
        family |= latest
        latest = {key for key, source_id in split_offs if source_id in latest} - family
    return family


def relatives_of(turns: Collection[Turn]) -> Iterator[Turn]:
    """Their copies, their originals, and those ones' other copies."""
    others = Turn.objects.exclude(pk__in=[turn.id for turn in turns])
    copy_ids = {key for turn in turns for key in (turn.id, turn.copied_from_id) if key}
    yield from others.filter(Q(pk__in=copy_ids) | Q(copied_from__in=copy_ids))
    known_as = [(key, turn) for turn in turns for key in (turn.id, turn.import_key) if key]
    keys = {key for key, _ in known_as}
    for other in others.filter(Q(pk__in=keys) | Q(import_key__in=keys)):
        namesakes = (turn for key, turn in known_as if key in (other.id, other.import_key))
        # A file can claim any id, so only the same words make an imported turn a copy.
        if any(other.text == turn.text and other.files == turn.files for turn in namesakes):
            yield other


def _notes_drawing_on(turns: Iterable[Turn]) -> Iterator[Turn]:
    for turn in turns:
        below = subtrees_of(Turn.objects.filter(pk=turn.id))
        for source in Source.objects.filter(turn__in=below, note__role=Role.NOTE).select_related(
            "turn", "note"
        ):
            if source.turn.depth - source.turn_count < turn.depth:
                yield source.note
