"""How much of a turn a shared link shows."""

from collections.abc import Sequence
from itertools import groupby

from conversations.core.citations import citations_in
from conversations.core.parts import Part, Reasoning, Text, ToolCall, own_files_of
from conversations.core.reply import ends_early, split_off_last_text
from conversations.core.seams import open_fence
from conversations.core.vocabulary import CUT_SHORT, Role
from conversations.formats.chats.chat import ChatTurn
from conversations.models import Turn

WITHHELD = (
    "The setup changes here. It is not shared.",
    "Regenerated with an instruction, which is not shared.",
)


def public_turn(turn: Turn, *, is_continuation: bool) -> ChatTurn:
    """Text, sources and own files. Reasoning can repeat the system prompt; a tool reads other branches."""
    said: list[Part] = [Text(text=part.text) for part in turn.parts if isinstance(part, Text)]
    if turn.role == Role.ASSISTANT:
        text, cited = _reply_text(turn, is_continuation), citations_in(turn.parts)
        said = [Text(text=text, citations=cited or None)] if text.strip() else []
    return ChatTurn.model_validate(
        {
            "id": str(turn.id),
            "parent": str(turn.parent_id) if turn.parent_id else None,
            "role": turn.role,
            "status": turn.status,
            "finish_reason": turn.finish_reason if turn.finish_reason in CUT_SHORT else "",
            "parts": [*own_files_of(turn.parts), *said],
            # Only as the opening of its text.
            "quote": turn.quote if turn.text_after_quote != turn.text else "",
            "quote_occurrence": turn.quote_occurrence,
            # Those of a reply that was asked for here are about its request, which is private.
            "notices": [*([] if turn.models_to_ask else turn.notices), *_what_is_withheld(turn)],
            # Without its connection, so that the copy goes on with the reader's own model.
            "model": turn.model.rpartition("/")[2],
            "redaction": turn.redaction,
            "written_by_user": turn.written_by_user,
            "is_carried": turn.is_carried,
            "created_at": turn.created_at,
        }
    )


def _what_is_withheld(turn: Turn) -> list[str]:
    """A reader must know that a reply was steered. The words can say what it was to leave out."""
    held = (turn.setup_change_id, turn.instruction)
    return [sentence for sentence, is_there in zip(WITHHELD, held, strict=True) if is_there]


def _reply_text(turn: Turn, is_continuation: bool) -> str:
    """What is hidden between two texts still parts them, within the turn and at its seams."""
    texts = _blocks_of_text(turn.parts)
    if ends_early(turn) and not split_off_last_text(turn.parts)[1]:
        texts.append("")
    first = next((part for part in turn.parts if not isinstance(part, Reasoning)), None)
    if is_continuation and isinstance(first, ToolCall):
        texts.insert(0, "")
    return "\n\n".join([*map(_closed, texts[:-1]), *texts[-1:]])


def _blocks_of_text(parts: Sequence[Part]) -> list[str]:
    shown = (part for part in parts if not isinstance(part, Text | Reasoning) or part.text)
    runs = (run for _, run in groupby(shown, key=lambda part: isinstance(part, Text)))
    texts = ("".join(part.text for part in run if isinstance(part, Text)) for run in runs)
    return list(filter(None, texts))


def _closed(text: str) -> str:
    fence = open_fence(text)
    return f"{text.rstrip()}\n{fence.marks}" if fence else text
