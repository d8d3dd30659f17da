"""Joins a text that was cut to the text that carries it on.

Asked to continue, a model may go on from the very character, or first open its code block, table or line
again. Only such repeated markup is dropped. Requests are built with these rules, so changing one needs a
new `HISTORY_VERSION`.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

SEAM_LENGTH = 2000
"""While a continuation is being written, what follows this many characters of it is only appended."""

_FENCE = re.compile(r"[ \t]*(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})(.*)")
_ITEM = re.compile(r"[ \t]*(?:([-*+])|(\d{1,9})[.)]) ")
_HEADING = re.compile(r"#{2,6} ")
_TABLE_RULE = re.compile(r"[ \t|:]*-[ \t|:-]*")
_BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")


class Fence(NamedTuple):
    marks: str
    language: str

    def closes(self, opening: "Fence") -> bool:
        return not self.language and self.marks.startswith(opening.marks)


def join_cut(before: str, after: str, *, is_whole: bool = True) -> str:
    """`is_whole` says that no more will follow `after`, so its end should leave no code block open."""
    head, rest = after[:SEAM_LENGTH], after[SEAM_LENGTH:]
    fence = open_fence(before)
    if fence is None:
        return _join_prose(before, head) + rest
    first_line, _, code = _without_blank_lines(head).partition("\n")
    again = _fence_of(first_line)
    if again is None or again.marks[0] != fence.marks[0]:
        return before + after
    as_written = _on_a_new_line(before, head) + rest
    reopened = _join_code(before, code) + rest
    if again.language:
        is_nested = fence.language in ("markdown", "md") and again.language != fence.language
        return as_written if is_nested else reopened
    # A bare fence may just as well close the block, above all one that named its language.
    next_language = next((each.language for each in _fences_in(code)), "")
    closes = (
        not _first_line(code).strip()
        or next_language
        or ((is_whole or fence.language) and open_fence(reopened))
    )
    return as_written if closes else reopened


def open_fence(text: str) -> Fence | None:
    """That of the code block in which the text ends."""
    opening = None
    for fence in _fences_in(text):
        if opening is None:
            opening = fence
        elif fence.closes(opening):
            opening = None
    return opening


def _fences_in(text: str) -> Iterator[Fence]:
    return filter(None, map(_fence_of, text.split("\n")))


def _fence_of(line: str) -> Fence | None:
    found = _FENCE.fullmatch(line)
    return Fence(found[1], found[2].strip()) if found else None


def _join_code(before: str, code: str) -> str:
    cut_line = _last_line(before)
    if code.startswith(cut_line):
        return before.removesuffix(cut_line) + code
    starts_a_line = code.startswith(("  ", "\t")) or _fence_of(cut_line) or _fence_of(_first_line(code))
    return _on_a_new_line(before, code) if starts_a_line else before + code


def _join_prose(before: str, after: str) -> str:
    cut_line, start = _last_line(before), _without_blank_lines(after)
    # A line that follows a line break is the next one, however like the last it begins.
    is_new_line = bool(cut_line) and start != after
    if (header := _table_header(before)) and start.startswith("|"):
        rows, bars = start.removeprefix(header), _first_line(header).count("|")
        is_again = rows.startswith(cut_line) and (rows != start or not is_new_line)
        if is_again and (not cut_line or _first_line(rows).count("|") >= bars):
            return before.removesuffix(cut_line) + rows
        starts_a_row = cut_line.count("|") >= bars or rows != after
        return _on_a_new_line(before, rows) if starts_a_row else before + after
    if _ITEM.match(cut_line) and start.startswith(cut_line) and not is_new_line:
        return before.removesuffix(cut_line) + start
    is_between_blocks = _fence_of(cut_line) or _fence_of(_first_line(after)) or _HEADING.match(after)
    if (is_between_blocks and not before.endswith(after[:1])) or _is_next_item(cut_line, after):
        return _on_a_new_line(before, after)
    return before + after


def _table_header(text: str) -> str:
    """The first two lines of the table in which the text ends."""
    lines = reversed(text.removesuffix("\n").split("\n"))
    rows = list(takewhile(lambda line: line.lstrip().startswith("|"), lines))[::-1]
    return f"{rows[0]}\n{rows[1]}\n" if len(rows) > 1 and _TABLE_RULE.fullmatch(rows[1]) else ""


def _is_next_item(line: str, after: str) -> bool:
    item, following = _ITEM.match(line), _ITEM.match(after)
    if not item or not following or line.endswith(" "):
        return False
    if item[1]:
        # With a space before it, a dash goes on with the sentence.
        return following[0] == item[0] or after.startswith(f"{item[1]} ")
    return following[2] == str(int(item[2]) + 1)


def _on_a_new_line(before: str, after: str) -> str:
    is_apart = not _last_line(before).strip() or after.startswith("\n")
    return before + after if is_apart else f"{before}\n{after}"


def _first_line(text: str) -> str:
    return text.partition("\n")[0]


def _last_line(text: str) -> str:
    return text.rpartition("\n")[2]


def _without_blank_lines(text: str) -> str:
    return _BLANK_LINES.sub("", text, count=1)
