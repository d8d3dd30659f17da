"""Reads what a person typed. Only quotes mean anything, so no query is malformed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from conversations.search.terms import Token, is_unspaced, operators, words

LONGEST_QUERY = 500

_PIECE = re.compile(r'["“„][^"“”]*(?P<closed>["“”])?|\S+')


@dataclass(frozen=True)
class Phrase:
    """Terms that must be neighbours: a word, a quotation, `std::vector` or 東京."""

    terms: tuple[str, ...]
    is_open: bool = False
    """Its last term may be only the start of a word."""

    @property
    def spelling(self) -> str:
        """What `terms.spell_out` gives for any text that has this phrase."""
        return f" {' '.join(self.terms)}{'' if self.is_open else ' '}"

    def spans_in(self, run: Sequence[Token]) -> Iterator[tuple[int, int]]:
        *leading, last = self.terms
        for index in range(len(leading), len(run)):
            term, first = run[index].term, index - len(leading)
            ends_here = term.startswith(last) if self.is_open else term == last
            if ends_here and [token.term for token in run[first:index]] == leading:
                yield run[first].start, run[index].end


def as_one(phrases: Sequence[Phrase]) -> Phrase:
    """All the words, standing together as they were typed."""
    return Phrase(tuple(term for phrase in phrases for term in phrase.terms), phrases[-1].is_open)


def parse(query: str) -> list[Phrase]:
    """The phrases that a text must all have."""
    query = query[:LONGEST_QUERY]
    phrases, is_closed = [], False
    for piece in _PIECE.finditer(query):
        if terms := tuple(token.term for token in words(piece[0])):
            phrases.append(Phrase(terms))
            is_closed = bool(piece["closed"])
    if not phrases:
        return [Phrase((token.term,)) for token in operators(query)]
    if not is_closed and not is_unspaced(phrases[-1].terms[-1]):
        phrases[-1] = replace(phrases[-1], is_open=True)
    return phrases
