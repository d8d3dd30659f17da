"""Highlights code with Pygments, one piece of HTML to a line."""

import logging
import re
from collections.abc import Iterator
from functools import cache
from html import escape
from itertools import groupby
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import STANDARD_TYPES

from conversations.rendering.languages import highlighted_languages

logger = logging.getLogger(__name__)

MAX_HIGHLIGHTED_PER_DOCUMENT = 150_000
MAX_BLOCK_LENGTH = 60_000
MAX_LINE_LENGTH = 1_000

TOKEN_CLASSES = frozenset(
    {"c", "cp", "gd", "gh", "gi", "gp", "gu", "k", "kc", "kt", "m", "ow", "s"}
    | {"na", "nb", "nc", "nd", "nf", "nt", "nv"}
)
"""The Pygments classes that code.css colours. Other tokens take their nearest ancestor's, or none."""

# Many lexers know a block comment only once it closes, which would recolour it as it streams.
_COMMENT_CLOSERS = "\n*/\n-->\n"
_LINE = re.compile(r".*\n|.+")


def highlight_lines(code: str, language: str) -> list[str]:
    """Each line keeps its newline. Unknown languages and huge blocks are only escaped."""
    lines: list[list[str]] = [[]]
    for css_class, text in _classified(code, language.lower()):
        for piece in _LINE.findall(text):
            html = escape(piece, quote=False)
            lines[-1].append(f'<span class="{css_class}">{html}</span>' if css_class else html)
            if piece.endswith("\n"):
                lines.append([])
    return ["".join(line) for line in lines if line]


def _classified(code: str, language: str) -> list[tuple[str, str]]:
    too_big = len(code) > MAX_BLOCK_LENGTH or max(map(len, code.split("\n"))) > MAX_LINE_LENGTH
    if language in highlighted_languages() and not too_big:
        try:
            stretches = [
                (css_class, "".join(text for _, text in tokens))
                for css_class, tokens in groupby(_tokens(code, _lexer(language)), key=lambda token: token[0])
            ]
        except Exception:
            logger.warning("A lexer failed", extra={"language": language}, exc_info=True)
        else:
            # A few lexers drop or rewrite text, and Copy must give the source.
            if "".join(text for _, text in stretches) == code:
                return stretches
    return [("", code)]


def _tokens(code: str, lexer: Lexer) -> Iterator[tuple[str, str]]:
    remaining = len(code)
    for _, token_type, text in lexer.get_tokens_unprocessed(code + _COMMENT_CLOSERS):
        if remaining <= 0:
            return
        if text:
            yield _css_class(token_type), text[:remaining]
        remaining -= len(text)


def _lexer(language: str) -> Lexer:
    # A new one each time, since some keep state while they read. PHP snippets seldom have "<?php".
    return get_lexer_by_name(language, startinline=True)


@cache
def _css_class(token_type: Any) -> str:
    classes = (STANDARD_TYPES.get(ancestor, "") for ancestor in reversed(token_type.split()))
    return next((css_class for css_class in classes if css_class in TOKEN_CLASSES), "")
