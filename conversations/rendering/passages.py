"""A side question quotes the source of a passage, and the page underlines the words shown for it."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from conversations.rendering.alignment import Alignment, squeezed

_MOST_CANDIDATES = 50


class Passage(NamedTuple):
    """What a side question asks about."""

    quote: str = ""
    occurrence: int = 0
    """How often the page shows the passage's words earlier in its reply."""


def written_passage(texts: Sequence[str], selected: Passage) -> Passage:
    return _Passages(texts).written(selected)


def passage_between(texts: Sequence[str], start: int, stop: int) -> Passage:
    return _Passages(texts).between(start, stop)


def shown_words(texts: Sequence[str], passages: Sequence[Passage]) -> list[str]:
    return list(map(_Passages(texts).shown, passages))


def written_from(texts: Sequence[str], start: int) -> int | None:
    """How many characters are written from the one that is shown at `start` on, less white space."""
    for index, text in enumerate(map(Alignment, texts)):
        if start < len(text.shown):
            return len(squeezed("".join([text.markdown[text.start_of(start) :], *texts[index + 1 :]])))
        start -= len(text.shown)
    return None


def has_passage(text: str, quote: str) -> bool:
    """As written or as shown."""
    return squeezed(quote) in squeezed(text) or squeezed(quote) in Alignment(text).shown


class _Passages:
    """Those of one reply, whose texts tool calls may divide."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = [Alignment(text) for text in texts]
        self._shown = "".join(text.shown for text in self._texts)

    def written(self, shown: Passage) -> Passage:
        """Words that the reply does not show stay as they are."""
        words = squeezed(shown.quote)
        start = next(islice(_starts_of(words, self._shown), shown.occurrence, None), None)
        return shown if start is None else self.between(start, start + len(words))

    def between(self, start: int, stop: int) -> Passage:
        """By the count of the characters that are shown, less white space."""
        sources, wholes = [], []
        for offset, text in self._with_offsets():
            if selected := range(max(start - offset, 0), min(stop - offset, len(text.shown))):
                whole = text.whole(selected)
                sources.append(text.source_of(whole))
                wholes += [offset + whole.start, offset + whole.stop]
        if not sources:
            return Passage()
        words = self._shown[wholes[0] : wholes[-1]]
        return Passage("\n\n".join(sources), sum(1 for _ in _starts_of(words, self._shown[: wholes[-1] - 1])))

    def shown(self, passage: Passage) -> str:
        """The words to underline. A script's quote, or an old one, may be those already."""
        wanted = squeezed(passage.quote)
        is_shown = wanted in self._shown
        if is_shown and self.written(passage) == passage:
            return wanted
        candidates = list(dict.fromkeys(islice(self._shown_for(wanted), _MOST_CANDIDATES)))
        for words in candidates:
            if self.written(Passage(words, passage.occurrence)) == passage:
                return words
        return wanted if is_shown or not candidates else candidates[0]

    def _shown_for(self, written: str) -> Iterator[str]:
        places = [
            (offset, text, index)
            for offset, text in self._with_offsets()
            for index, character in enumerate(text.markdown)
            if not character.isspace()
        ]
        for start in _starts_of(written, "".join(text.markdown[index] for _, text, index in places)):
            (offset, text, first), (last_offset, last_text, last) = (
                places[start],
                places[start + len(written) - 1],
            )
            begins = offset + text.shown_within(first, first + 1).start
            if words := self._shown[begins : last_offset + last_text.shown_within(last, last + 1).stop]:
                yield words

    def _with_offsets(self) -> Iterator[tuple[int, Alignment]]:
        offset = 0
        for text in self._texts:
            yield offset, text
            offset += len(text.shown)


def _starts_of(wanted: str, text: str) -> Iterator[int]:
    start = text.find(wanted) if wanted else -1
    while start >= 0:
        yield start
        start = text.find(wanted, start + 1)
