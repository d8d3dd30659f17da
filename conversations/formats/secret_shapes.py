"""Suggests the words in a text that are likely to be secrets. The scanner is never asked to verify one."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from conversations.core.scrubbing import LONGEST_PHRASE, SHORTEST_PHRASE

_WORD = re.compile(r"""[^\s"'`,;{}\[\]()<>|]+""")
_MARKS_AROUND = "*_~.:?"
_ASSIGNMENT = re.compile(r"""[A-Za-z_][\w.-]*=(?!=)""")
_SETTING = re.compile(r"""(?m)^[ \t>*`-]*(?:export )?([A-Z][A-Z0-9_]*)[*`]* ?= ?("[^"\n]*"|'[^'\n]*'|\S+)""")
_NAMED_VALUE = re.compile(r"""([A-Za-z_][\w.-]{0,60})["'*`]*(?: ?[=:]| is)[* ]*("[^"\n]*"|'[^'\n]*'|\S+)""")
_ORDINARY_VALUE = re.compile(r"[a-z]{1,12}|[A-Z][a-z]{1,11}|[\d.]{1,15}")
_USUAL_SETTING = re.compile(r"(?i).{,5}|production|development|staging|localhost|warning|\d+(\.\d+)+")
_PASSWORD_IN_AN_ADDRESS = re.compile(r"://[^\s:/@]{,100}:([^\s/]{1,200})@")
_FILE_OR_ADDRESS = re.compile(r".*\.\w{1,4}|.*://.*|[./~].*")
_SHORTEST_RANDOM_WORD = 8


def likely_secrets(text: str, searched: str = "") -> list[str]:
    """`searched` is what led the reviewer to this text."""
    words = text.split()
    lone_word = words if len(words) == 1 else []
    found = [*_as_written(searched, text), *known_secrets(text), *_random_words(text)]
    return _usable(found) or _usable(lone_word)


def known_secrets(text: str) -> list[str]:
    """Those that are known by their shape or their name."""
    return _usable([*_shaped(text), *_named(text)])


def _usable(words: list[str]) -> list[str]:
    return [word for word in dict.fromkeys(words) if SHORTEST_PHRASE <= len(word) <= LONGEST_PHRASE]


def _as_written(searched: str, text: str) -> Iterator[str]:
    """A search may give only the start of a word."""
    whole = searched.strip('"“” ')
    for piece in [whole] if whole.casefold() in text.casefold() else _WORD.findall(whole):
        # Someone who searches for "password" is after what follows it.
        if (
            piece
            and not _is_only_a_name(piece)
            and (match := re.search(rf"{re.escape(piece)}[\w-]*", text, re.IGNORECASE))
        ):
            yield match[0]


def _shaped(text: str) -> Iterator[str]:
    for line in text.splitlines():
        for start in range(0, len(line), LONGEST_PHRASE):
            piece = line[start : start + 2 * LONGEST_PHRASE]
            for detector in _shape_detectors():
                for finding in set(detector.analyze_string(piece)):
                    # Some detectors give only the part by which they knew it.
                    opening = re.escape(finding.strip("""=:"' \t"""))
                    yield from re.findall(rf"(?<![A-Za-z0-9]){opening}[\w-]*", piece)


def _named(text: str) -> Iterator[str]:
    for name, value in _NAMED_VALUE.findall(text):
        if _names_a_secret(name) and not _ORDINARY_VALUE.fullmatch(_bare(value)):
            yield _bare(value)
    for name, value in _SETTING.findall(text):
        if _names_a_secret(name) or not _USUAL_SETTING.fullmatch(_bare(value)):
            yield _bare(value)
    yield from _PASSWORD_IN_AN_ADDRESS.findall(text)


def _random_words(text: str) -> Iterator[str]:
    for written in _WORD.findall(text):
        # Base64 ends in "=" too, but is not in capitals throughout.
        is_padded = written.endswith("=") and not written.isupper()
        word = (written if is_padded else _ASSIGNMENT.split(written, maxsplit=1)[-1]).strip(_MARKS_AROUND)
        is_mixed = re.search(r"\d", word) and re.search(r"[^\W\d]", word)
        if len(word) >= _SHORTEST_RANDOM_WORD and is_mixed and not _FILE_OR_ADDRESS.fullmatch(word):
            yield word


def _bare(value: str) -> str:
    if value[0] in "\"'":
        return value[1:].partition(value[0])[0]
    return value.strip("*`").rstrip("""*`"',;.})]""")


@cache
def _shape_detectors() -> list[Any]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    kinds: Any = get_mapping_from_secret_type_to_class().values()
    return [kind() for kind in kinds if issubclass(kind, RegexBasedDetector)]


def _names_a_secret(name: str) -> bool:
    return bool(_names_of_secrets().search(name))


def _is_only_a_name(word: str) -> bool:
    return bool(_names_of_secrets().fullmatch(word.rstrip("s:=")) or _names_of_secrets().fullmatch(word))


@cache
def _names_of_secrets() -> re.Pattern[str]:
    from detect_secrets.plugins.keyword import DENYLIST

    return re.compile("|".join([*DENYLIST, r"(?<![a-z])pin(?![a-z])"]), re.IGNORECASE)
