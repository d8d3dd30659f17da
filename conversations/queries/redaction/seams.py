"""Finds words that begin in one piece of a reply and end in the next, so that neither row has them whole."""

from collections.abc import Collection, Iterator
from uuid import UUID

from conversations.core.batches import batches
from conversations.core.scrubbing import Scrubber
from conversations.core.seams import SEAM_LENGTH
from conversations.core.tree import shared_length
from conversations.core.vocabulary import Role
from conversations.models import Turn


def words_across_seams(
    scrubber: Scrubber, conversation_ids: Collection[UUID]
) -> Iterator[tuple[Turn, str, Turn, str]]:
    """Each earlier piece with the end that must go, and the later one with the start that must."""
    pieces = Turn.objects.filter(role=Role.ASSISTANT, parent__role=Role.ASSISTANT).select_related("parent")
    for some in batches(conversation_ids):
        for later in pieces.filter(conversation__in=some).iterator():
            assert later.parent
            end = scrubber.text(later.parent.text)[-SEAM_LENGTH:]
            start = scrubber.text(later.text)[:SEAM_LENGTH]
            if (joined := scrubber.text(end + start)) != end + start:
                kept_before, kept_after = (
                    shared_length([end, joined]),
                    shared_length([start[::-1], joined[::-1]]),
                )
                yield later.parent, end[kept_before:], later, start[: len(start) - kept_after]
