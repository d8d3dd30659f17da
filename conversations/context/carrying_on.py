"""How a model is made to go on from a reply's text: by a prefill where it takes one, and else by asking.

Requests are rebuilt with this module, so a change to what it produces needs a new `HISTORY_VERSION`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from conversations.context.past import PastTurn
from conversations.core.parts import Part, Reasoning, Text, split_into_cycles
from conversations.core.reply import Whole, ends_early, split_off_last_text
from conversations.core.requests import Capabilities, Seam
from conversations.core.vocabulary import CUT, CUT_BY_A_PERSON, Role, Status

# A model that is only asked to go on does not show whether its first word is a new one. Its last words do.
GO_ON_FROM = (
    "Your reply broke off. Write the rest of it, with no comment. Begin by copying its last words, exactly "
    "as they stand below, and go straight on from there."
)
_MOST_LAST_CHARACTERS = 60
_WORD_START = re.compile(r"(?<=\s)\S")


def seam_after(pieces: Sequence[PastTurn], model: Capabilities, settings: Mapping[str, Any]) -> Seam | None:
    """`pieces` are the reply so far, mended. None where a plain request to continue will do."""
    if not pieces or not ends_early(last := pieces[-1]):
        return None
    _, text = split_off_last_text(last.parts)
    if not text.strip():
        return None
    seam = Seam(text, is_between_words=last.finish_reason == CUT)
    if _takes_prefill(pieces, model, settings):
        return seam
    return replace(seam, last_words=_last_words(text)) if last.finish_reason in CUT_BY_A_PERSON else None


def request_to_go_on(seam: Seam) -> str:
    return f"{GO_ON_FROM}\n\n{seam.last_words}"


def as_prefill(text: str, model: Capabilities) -> str:
    """A space belongs to the next word's token, so a model that is given one writes oddly."""
    # A line that the model really writes again then starts with a break, which a server's repeat does not.
    could_be_refrain = model.repeats_prefill and "\n" not in text.strip()
    return text.rstrip() if model.prefill == "trimmed" or could_be_refrain else text.rstrip(" \t")


def run_together(turns: Sequence[PastTurn], own_parts: Sequence[Part]) -> tuple[list[PastTurn], list[Part]]:
    """For the later calls of a reply that was prefilled: the prefill opens its first message."""
    own = PastTurn(Role.ASSISTANT, Status.STREAMING, own_parts)
    (last, above), (_, joined) = Whole([turns[-1], own]).mended
    return [*turns[:-1], replace(last, parts=above)], joined


def _takes_prefill(pieces: Sequence[PastTurn], model: Capabilities, settings: Mapping[str, Any]) -> bool:
    """Thoughts come before the text, so a model that thinks either refuses, or takes the text for them."""
    has_thought = any(isinstance(part, Reasoning) for piece in pieces for part in piece.parts)
    thinks = has_thought or model.thinks_unasked or "reasoning_effort" in settings
    # A file or a call would need a message after it.
    is_all_text = all(isinstance(part, Text) for part in split_into_cycles(pieces[-1].parts)[-1])
    return bool(model.prefill) and not thinks and is_all_text


def _last_words(text: str) -> str:
    line = text.rstrip().rpartition("\n")[2].lstrip()
    if len(line) <= _MOST_LAST_CHARACTERS:
        return line
    start = _WORD_START.search(line, len(line) - _MOST_LAST_CHARACTERS)
    return line[start.start() :] if start else line[-_MOST_LAST_CHARACTERS:]
