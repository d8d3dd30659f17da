"""What a search found, ready to show. The caller passes only rows that have been through the access check."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from conversations.core.vocabulary import Role
from conversations.models import Conversation, Turn
from conversations.search.index import searchable_text
from conversations.search.query import Phrase
from conversations.search.snippets import Snippet, snippet_of, whole_if_it_matches

# Bold, inline code, fences and headings: the commonest marks. A parser would be slow on a long reply.
_MARKDOWN = re.compile(r"(?<!\w)\*\*([^*\n]+)\*\*|`([^`\n]+)`|^```|^#{1,6} ", re.MULTILINE)


@dataclass(frozen=True)
class TurnHit:
    turn: Turn
    snippet: Snippet


@dataclass(frozen=True)
class TitleHit:
    conversation_id: UUID
    title: Snippet


def turn_hits(turn_ids: Sequence[UUID], phrases: Sequence[Phrase]) -> list[TurnHit]:
    turns = Turn.objects.select_related("conversation").in_bulk(turn_ids)
    # One may have been deleted since it was ranked.
    found = (turns[turn_id] for turn_id in turn_ids if turn_id in turns)
    return [TurnHit(turn, snippet_of(_as_read(turn), phrases)) for turn in found]


def title_hits(conversation_ids: Sequence[UUID], phrases: Sequence[Phrase]) -> list[TitleHit]:
    titles = dict(Conversation.objects.filter(pk__in=conversation_ids).values_list("id", "title"))
    marked = ((pk, whole_if_it_matches(titles.get(pk, ""), phrases)) for pk in conversation_ids)
    return [TitleHit(pk, title) for pk, title in marked if title]


def _as_read(turn: Turn) -> str:
    text = searchable_text(turn.parts)
    return text if turn.role == Role.USER else _MARKDOWN.sub(r"\1\2", text)
