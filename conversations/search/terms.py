"""Turns text into terms here, and not in the database, so that SQLite and PostgreSQL find the same things.

A term's only ASCII characters are small letters and digits, so no query language needs it escaped.
"""

import re
import string
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

APART = "\0"
"""Parts texts that no phrase may span. No stored text has it."""

# PostgreSQL refuses a term of over 2 kB.
_LONGEST_TERM = 64
_MOST_HUMPS = 8
# Normalising a run of accents takes the square of its length, so a word is cut before it is folded.
_LONGEST_WORD = 4 * _LONGEST_TERM

# These have no spaces to split at, so each character is a term, and a word is a phrase.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{lb=SA}\p{Extended_Pictographic}ーｰ]"
_WORD = regex.compile(
    rf"[A-Za-z](?:\+\+|#(?!\p{{L}}))|[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]+|(?={_UNSPACED})\X", regex.V1
)
_ALONE = regex.compile(_UNSPACED)
_OPERATOR = regex.compile(r"[-+*/%=<>!&|^~?:.]{2,}")
_HUMP = regex.compile(r"(?<=[\p{Ll}\d]\p{M}*)\p{Lu}|(?<=\p{Lu})\p{Lu}(?=\p{Ll}{2})")
# Wherever a text may have other terms than its runs of ASCII letters and digits.
_UNUSUAL = re.compile(rf"[^\x00-\x7f]|[+#]|[A-Z](?<=[A-Za-z0-9].)|{_OPERATOR.pattern}")
_MARKS_TO_SPACES = {code: " " for code in range(128) if not chr(code).isalnum()}
# Not every mark is an accent: the vowels of Hindi and the voicing of kana make other words.
_ACCENTS = regex.compile(
    r"[[\u0300-\u036f\u0591-\u06ff]&&\p{M}]|[\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}]", regex.V1
)
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "æ": "ae", "œ": "oe", "\N{LATIN SMALL LETTER DOTLESS I}": "i"}
)
# Folding leaves no full-width form in a text, which frees them to stand for punctuation.
_FULL_WIDTH = str.maketrans({mark: chr(ord(mark) + 0xFEE0) for mark in string.punctuation} | {" ": ""})
# Hebrew and Arabic join "and", "the" and short prepositions to the next word, in this order.
_HEBREW_PREFIXES = regex.compile(r"(\u05d5)?(כש|מש|ש)?([בכלמ])?(ה)?(?=[א-ת]{3})")
_ARABIC_PREFIXES = regex.compile(r"([وف])?(?:(لل)|([بكل])?(ال)?)(?=\p{Arabic}{3})")


class Token(NamedTuple):
    term: str
    start: int
    end: int


def fold(text: str) -> str:
    """Without case, accents or differences of width."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed).translate(_PLAIN_LETTERS))


def as_term(word: str) -> str:
    folded = fold(word[:_LONGEST_WORD])
    return (folded if folded.isalnum() else folded.translate(_FULL_WIDTH))[:_LONGEST_TERM]


def is_unspaced(term: str) -> bool:
    return bool(_ALONE.match(term))


def words(text: str) -> list[Token]:
    return [Token(term, *word.span()) for word in _WORD.finditer(text) if (term := as_term(word[0]))]


def operators(text: str) -> list[Token]:
    return [Token(as_term(operator[0]), *operator.span()) for operator in _OPERATOR.finditer(text)]


def runs(text: str) -> Iterator[list[Token]]:
    """The text's words in order, then its other readings. A phrase must lie within one run."""
    tokens = words(text)
    yield tokens
    for token in tokens:
        if not text[token.start + 1 : token.end].islower():
            yield from _humps(text, token)
            yield from ([token._replace(term=stem)] for stem in _stems(token.term))
    yield from ([token] for token in operators(text))


def spell_out(text: str) -> str:
    """Every term has a space on each side, and two spaces part the runs."""
    return "".join(map(_spell_out, dict.fromkeys(text.split(APART))))


def _spell_out(text: str) -> str:
    in_order, others, done = [], [], 0
    # No term spans a space, so only the stretch around each unusual character needs reading word by word.
    while unusual := _UNUSUAL.search(text, done):
        start = max(done, text.rfind(" ", done, unusual.start()))
        stop = text.find(" ", unusual.end()) % (len(text) + 1)
        own, *further = ([token.term for token in run] for run in runs(text[start:stop]))
        in_order += [*_plain_terms(text[done:start]), *own]
        others += further
        done = stop
    in_order += _plain_terms(text[done:])
    return "".join(f" {run} " for run in dict.fromkeys(map(" ".join, [in_order, *others])) if run)


def _plain_terms(text: str) -> list[str]:
    return [word[:_LONGEST_TERM] for word in text.lower().translate(_MARKS_TO_SPACES).split()]


def _stems(term: str) -> list[str]:
    """The word after each of what may be its prefixes. Only a dictionary could say which are."""
    found = _HEBREW_PREFIXES.match(term) or _ARABIC_PREFIXES.match(term)
    return [term[end:] for _, end in found.regs[1:] if end > 0] if found else []


def _humps(text: str, word: Token) -> Iterator[list[Token]]:
    """`getUserName` also reads as `get user name`, and as `username`."""
    opening = text[word.start : min(word.end, word.start + _LONGEST_WORD)]
    starts = [word.start + hump.start() for hump in _HUMP.finditer(opening)]
    if 0 < len(starts) <= _MOST_HUMPS:
        spans = pairwise([word.start, *starts, word.end])
        yield [Token(as_term(text[start:end]), start, end) for start, end in spans]
        yield from ([Token(as_term(text[start : word.end]), start, word.end)] for start in starts[:-1])
