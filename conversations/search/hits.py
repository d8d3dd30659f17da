"""What a search found, ready to show. The caller passes only rows that have been through the access check."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from conversations.core.reply import Whole
from conversations.core.vocabulary import Role
from conversations.models import Conversation, Turn
from conversations.search.query import Phrase
from conversations.search.reading import pieces_read_with, searchable_text
from conversations.search.snippets import Snippet, snippet_of, whole_if_it_matches
from conversations.search.terms import APART

# Bold, inline code, fences and headings: the commonest marks. A parser would be slow on a long reply.
_MARKDOWN = re.compile(r"(?<!\w)\*\*([^*\n]+)\*\*|`([^`\n]+)`|^```|^#{1,6} ", re.MULTILINE)


@dataclass(frozen=True)
class TurnHit:
    pieces: Sequence[Turn]
    """Those that the snippet was taken from."""
    snippet: Snippet

    @property
    def turn(self) -> Turn:
        return self.pieces[-1]


@dataclass(frozen=True)
class TitleHit:
    conversation_id: UUID
    title: Snippet


def turn_hits(turn_ids: Sequence[UUID], phrases: Sequence[Phrase]) -> list[TurnHit]:
    turns = Turn.objects.select_related("conversation").in_bulk(turn_ids)
    # One may have been deleted since it was ranked.
    found = (turns[turn_id] for turn_id in turn_ids if turn_id in turns)
    return [TurnHit(pieces, snippet_from(pieces, phrases)) for pieces in map(pieces_read_with, found)]


def title_hits(conversation_ids: Sequence[UUID], phrases: Sequence[Phrase]) -> list[TitleHit]:
    titles = dict(Conversation.objects.filter(pk__in=conversation_ids).values_list("id", "title"))
    marked = ((pk, whole_if_it_matches(titles.get(pk, ""), phrases)) for pk in conversation_ids)
    return [TitleHit(pk, title) for pk, title in marked if title]


def snippet_from(pieces: Sequence[Turn], phrases: Sequence[Phrase]) -> Snippet:
    text, *unseen = searchable_text(pieces).split(APART)
    if pieces[-1].role != Role.USER:
        text = _MARKDOWN.sub(r"\1\2", text)
    snippet = snippet_of(text, phrases)
    # The words may be only in a link's address.
    return snippet if snippet.highlights or not unseen else snippet_of(Whole(pieces).text, phrases)
