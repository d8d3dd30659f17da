"""What a search reads of a turn: its words in the order in which a person sees them."""

import re
from collections.abc import Mapping, Sequence
from uuid import UUID

from django.db.models import QuerySet

from conversations.core.citations import sources_of
from conversations.core.parts import files_of
from conversations.core.reply import Whole
from conversations.core.vocabulary import Role
from conversations.db.prepared import prepared
from conversations.models import Turn
from conversations.search.terms import APART

# Each piece's entry repeats the pieces before it, and an import can hold a thousand in a row.
MOST_PIECES = 8

# Not the parser, which is too slow for a message's transaction. Code is matched only to be passed over.
_UNSEEN = re.compile(
    r"""
    ^[ \t]*(?P<fence>```|~~~)(?s:.*?)(?:^[ \t]*(?P=fence)|\Z) | `[^`\n]+`
    | (?P<unseen>
        \]\((?:[^()\s]|\([^()\s]*\)){1,2000}(?:[ ]"[^"\n]*")?\)  # a link's address
        | ^[ \t>]*\d{1,9}[.)](?=[ \t])  # an item's number
        | (?<=[-*+][ ])\[[xX]\](?=[ ])  # a ticked box
        | \[\^[^\[\]\s]+\]  # a footnote's mark
        | </?(?:br|sub|sup|kbd)[ ]?/?> | &nbsp;
    )
    | (?P<reference>\]\[(?P<label>[^\[\]\n]+)\])
    """,
    re.MULTILINE | re.VERBOSE,
)
_DEFINED_LABEL = re.compile(r"^ {0,3}\[([^\[\]\n]+)\]:", re.MULTILINE)
_BRACKET_OF_A_LINK = re.compile(r"(?:(?<!\S)!)?\[([^\[\]\n\0]*)\0")


def pieces_read_with(turn: Turn, unsaved: Mapping[UUID, Turn] | None = None) -> list[Turn]:
    """A reply is read from its start, so that words on both sides of a Continue are found together."""
    pieces = [turn]
    while turn.role == Role.ASSISTANT and turn.parent_id and len(pieces) < MOST_PIECES:
        parent = (unsaved or {}).get(turn.parent_id) or next(iter(_reply_with_id(turn.parent_id)), None)
        if parent is None or parent.role != Role.ASSISTANT:
            break
        pieces.insert(0, turn := parent)
    return pieces


def pieces_that_repeat(turns: Sequence[Turn]) -> list[Turn]:
    """The other turns that are read with these ones' words."""
    later: list[Turn] = []
    level = [turn for turn in turns if turn.role == Role.ASSISTANT]
    for _ in range(MOST_PIECES - 1):
        level = list(Turn.objects.filter(parent__in=level, role=Role.ASSISTANT))
        later += level
    return list(set(later) - set(turns))


def searchable_text(pieces: Sequence[Turn]) -> str:
    """What is not seen among the words, such as a link's address, follows them, each bit `APART`."""
    whole = Whole(pieces)
    text, unseen = (whole.text, []) if whole.last.role == Role.USER else _without_unseen(whole.text)
    sources = sources_of(whole.parts)
    names = [*(file.name for file in files_of(whole.parts)), *(each.title for each in sources if each.title)]
    asked = (piece.instruction for piece in pieces if piece.instruction)
    return APART.join(["\n".join([text, *names]), *unseen, *(each.url for each in sources), *asked])


def _without_unseen(markdown: str) -> tuple[str, list[str]]:
    unseen, labels = [], {label.lower() for label in _DEFINED_LABEL.findall(markdown)}

    def take_out(found: re.Match[str]) -> str:
        if not (found["unseen"] or (found["reference"] and found["label"].lower() in labels)):
            return found[0]
        unseen.append(found[0])
        return "\0" if found[0].startswith("]") else " "

    text = _UNSEEN.sub(take_out, markdown)
    return _BRACKET_OF_A_LINK.sub(r"\1", text).replace("\0", ""), unseen


@prepared
def _reply_with_id(turn_id: UUID) -> QuerySet[Turn]:
    return Turn.objects.filter(pk=turn_id, role=Role.ASSISTANT)
