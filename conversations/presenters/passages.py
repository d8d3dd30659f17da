"""The passages of a reply that its page asks about, underlines and continues from."""

from collections.abc import Sequence
from functools import partial

from conversations.core.errors import Invalid
from conversations.core.reply import Whole
from conversations.models import Turn
from conversations.presenters.parts import Block, ProseBlock
from conversations.presenters.pieces import blocks_shown
from conversations.queries.replies import whole_through
from conversations.rendering.passages import (
    Passage,
    passage_between,
    shown_words,
    written_from,
    written_passage,
)
from conversations.rendering.workers import run_anywhere


def source_of(reply: Turn, selected: Passage) -> Passage:
    texts = _texts_of(reply)
    return run_anywhere(partial(written_passage, texts, selected), texts, otherwise=lambda: selected)


def source_between(reply: Turn, start: int, stop: int) -> str:
    texts = _texts_of(reply)
    return run_anywhere(partial(passage_between, texts, start, stop), texts, otherwise=Passage).quote


def offset_before(reply: Whole[Turn], start: int) -> int:
    """In the reply's text, where to cut so that the character shown at `start` is written again."""
    texts, text = _texts_in(blocks_shown(reply)), reply.text
    count = run_anywhere(partial(written_from, texts, start), texts, otherwise=lambda: None)
    if not count:
        raise Invalid("That word could not be found in the reply. Edit it, and choose Save and continue.")
    # From the end, since a piece that is shown apart may be given its code block's first line.
    written = [index for index, character in enumerate(text) if not character.isspace()]
    return len(text[: written[max(0, len(written) - count)]].rstrip(" \t"))


def texts_shown(reply: Whole[Turn]) -> list[ProseBlock]:
    return _of_text(blocks_shown(reply))


def underlined(blocks: Sequence[Block], questions: Sequence[Turn]) -> list[tuple[Turn, str]]:
    """Each side question, with the words that these blocks show for its quote."""
    texts, quotes = _texts_in(blocks), [Passage(each.quote, each.quote_occurrence) for each in questions]
    words = run_anywhere(partial(shown_words, texts, quotes), texts, otherwise=lambda: [""] * len(quotes))
    return list(zip(questions, words, strict=True))


def _texts_of(reply: Turn) -> list[str]:
    return _texts_in(blocks_shown(whole_through(reply)))


def _texts_in(blocks: Sequence[Block]) -> list[str]:
    return [block.text for block in _of_text(blocks)]


def _of_text(blocks: Sequence[Block]) -> list[ProseBlock]:
    return [block for block in blocks if isinstance(block, ProseBlock) and block.type == "text"]
