"""Tells emphasis from products, powers, file patterns and names such as `__init__`."""

import re

from conversations.rendering.shielding import unshield
from conversations.rendering.surroundings import Edit, Place, is_operand

# Between the outer marks of "_id, _rev and type_" stand more names, or one that must end in an underscore.
_AMONG_NAMES = re.compile(r"\s_\w|\w_[\s,]|\s(?:class|from|type|id|lambda|import|global|filter|input)$")
# What follows the stars of "*_test.go", "*args" and "**kwargs".
_AFTER_A_STAR = re.compile(r"[_-][\w-]*\.\w|(?:kw)?args\W")


def misread_emphasis(place: Place) -> list[Edit]:
    """Only a mark that is plainly something else is hidden, so that its partner can find its own."""
    mark, width = place.written[0], 1 if place.node.tag == "em" else 2
    inside = unshield(place.written).strip(mark)
    before, after = place.before.rstrip(mark)[-1:], place.after.lstrip(mark)[:1]
    if width == 1 and place.before.endswith(("*/", "..")) and inside[:1].isalpha():
        # As in "*this*/*that*", it is no path.
        before = ""
    is_in_glob = mark == "_" and place.before.endswith("_*")
    if not inside or is_in_glob or _is_name_or_pattern(mark * width, before, inside, after):
        return place.as_written(width, width)
    if mark == "*" and _AFTER_A_STAR.match(inside):
        return place.as_written(width)
    judge = _judge_single if width == 1 else _judge_double
    opener_is_text, closer_is_text = judge(before, inside, after)
    return place.as_written(width * opener_is_text, width * closer_is_text)


def _is_name_or_pattern(marks: str, before: str, inside: str, after: str) -> bool:
    if marks == "_" and (before == "\\" or _AMONG_NAMES.search(inside)):
        return True
    if marks[0] == "_":
        return inside.isascii() and inside.isidentifier() and (len(marks) == 2 or "_" in inside)
    if inside.isascii() and not any(map(str.isalnum, inside)):
        return len(marks) == 1 or bool(before.strip() and after.strip())
    return inside[0] == inside[-1] == "/"


def _judge_single(before: str, inside: str, after: str) -> tuple[bool, bool]:
    first, last = inside[0], inside[-1]
    # In a script without spaces, a factor is a lone character, a figure or a Latin name.
    is_short = len(inside) == 1 or first.isascii() or last.isascii()
    is_factor = before.isalnum() and after.isalnum() and is_short
    return (
        is_factor or is_operand(before, ")]/\\._=") or (first in ")]},./\\" and not inside.startswith("...")),
        is_factor or is_operand(after, "([$") or last in "([{/\\",
    )


def _judge_double(before: str, inside: str, after: str) -> tuple[bool, bool]:
    """Bold often touches a word, as the initials of an acronym do."""
    first, last = inside[0], inside[-1]
    is_syllable = len(inside) > 2 and (before + inside + after).isalpha()
    is_raised = is_operand(before, ")]") and not is_syllable
    are_powers = is_raised and is_operand(after, "([$-")
    opens_power = is_raised and not (first.isalpha() and last.isalpha())
    closes_power = is_operand(last, ")]") and (after.isdigit() or (last.isdigit() and is_operand(after)))
    return (
        are_powers or opens_power or first in ")]}," or before == first == "/",
        are_powers or closes_power or last in "([{" or last == after == "/",
    )
