"""What Save and keep what follows would carry over, where a carried turn came from, and where it went."""

from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q

from conversations.core.errors import NotFound
from conversations.core.reply import Whole, group_pieces
from conversations.core.vocabulary import BROKE_OFF, CUT_BY_A_PERSON, NEVER_SENT, Role
from conversations.models import Summary, Turn, User
from conversations.queries import access
from conversations.queries.branches import counted_ends, end_of
from conversations.queries.paths import path_to, steps_to
from conversations.queries.places import end_below, last_opened_through
from conversations.queries.replies import last_piece_towards, whole_through


@dataclass(frozen=True)
class Following:
    count: int
    """As a page shows them, so a continued reply is one."""
    leaves_a_summary: bool
    """A person wrote it, and it covers the words that are being edited."""


def what_follows(turn: Turn, last: Turn) -> Following:
    below = steps_to(last.id)[turn.depth + 1 :]
    covering = path_to(last.id).filter(depth__gte=turn.depth)
    edited = Summary.objects.filter(written_by_user=True, last_turn__in=covering)
    return Following(len(group_pieces(below)), bool(below) and edited.exists())


def left_behind_by(take: Whole[Turn]) -> UUID | None:
    """The end that was last open below the take that this was rewritten from. Only a rewrite needs a query.

    Opening another branch changes it and tells no page, so a page shows only that there is one.
    """
    rewritten = [piece for piece in take.pieces if is_rewrite(piece)]
    if not (rewritten and can_be_followed(take.last) and counted_ends([take.last.id])):
        return None
    for piece in reversed(rewritten):
        for earlier in _versions_behind(piece):
            end = _end_last_open_below(earlier)
            if group_pieces(steps_to(end.id)[earlier.depth :])[1:]:
                return end.id
    return None


def _end_last_open_below(take: Turn) -> Turn:
    """A side question about it is not what followed it."""
    end = last_opened_through(take)
    last_piece = last_piece_towards(take, end.id)
    is_aside = path_to(end.id).filter(parent=last_piece).exclude(quote="").exists()
    return end_of(last_piece) if is_aside else end


def is_rewrite(piece: Turn) -> bool:
    return bool(piece.instruction or piece.rewritten_from_id) or piece.finish_reason in CUT_BY_A_PERSON


def can_be_followed(take: Turn) -> bool:
    return take.role == Role.ASSISTANT and take.is_finished and take.status not in NEVER_SENT


def _versions_behind(piece: Turn) -> Iterator[Turn]:
    """The take that it came from, then the one that this came from, since a rewrite can take several goes."""
    earlier = Turn.objects.filter(
        conversation=piece.conversation_id,
        depth=piece.depth,
        parent=piece.parent_id,
        role=Role.ASSISTANT,
        sequence__lt=piece.sequence,
    ).defer("stored_parts", "reworked_text")
    takes = earlier.in_bulk()
    in_tree = set(earlier.unpruned().values_list("id", flat=True))
    while (source_id := piece.rewritten_from_id or piece.copied_from_id or piece.reworked_id) in takes:
        piece = takes.pop(source_id)
        if piece.id in in_tree:
            yield piece


def has_asked_original(turn: Turn) -> bool:
    """As far as its own row tells."""
    is_a_models = not turn.written_by_user and turn.finish_reason != BROKE_OFF
    return turn.is_carried and turn.copied_from_id is not None and is_a_models


def first_written(user: User, turn: Turn) -> Turn:
    """The turn itself, unless it is carried: then the one that a model was asked for, through any edits."""
    while turn.is_carried:
        try:
            turn = access.own_turn_even_if_pruned(user, access.found(turn.copied_from_id))
        except NotFound:
            raise NotFound(
                "This turn was carried over an edit, so no model was asked for it. Its original is gone."
            ) from None
    return turn


def as_corrected_since(end: Turn, sequence: int) -> Turn:
    """The end of a branch as it is now, through each correction that came after that turn of its tree."""
    newer = end.conversation.turns.unpruned().filter(sequence__gt=sequence).order_by("sequence")
    while True:
        end = end_below(end)
        first = whole_through(end).first
        is_its_edit = Q(parent=first.parent_id, written_by_user=True, is_carried=False, role=first.role)
        is_its_copy = Q(copied_from=end, is_carried=True)
        later = newer.filter(is_its_copy | is_its_edit, sequence__gt=end.sequence).last()
        if later is None:
            return end
        end = later
