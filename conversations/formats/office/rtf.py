"""Reads RTF. anydoc would run deleted words into their replacements, and drop headers and comments."""

import re
from dataclasses import dataclass, replace

from conversations.formats.facts import Fault, FileFacts, document
from conversations.formats.office.marks import SPACE, SPANS, TAB, as_markdown, label, tick_box

_TOKEN = re.compile(
    r"(?P<text>(?:[^\\{}]+|\\'[0-9a-fA-F]{2}|\\u-?\d+ ?|\\[\\{}~_-])++)"
    r"|(?P<star>\\\*\s*)?\\(?P<word>[a-zA-Z]+)(?P<number>-?\d+)? ?|\\?.",
    re.S,
)
_FORM_FIELD = re.compile(r"\\formfield\b(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*")
_LABELS = {"annotation": "Comment"} | {
    name + pages: name.capitalize() for name in ("header", "footer") for pages in ("", "l", "r", "f")
}
_NOT_TEXT = ("pict", "fonttbl", "colortbl", "stylesheet", "info")
_SCRIPTS = {"super": "superscript", "sub": "subscript", "nosupersub": ""}


@dataclass(frozen=True)
class _Group:
    script: str = ""
    is_hidden: bool = False
    is_deleted: bool = False
    is_text: bool = True
    is_labelled: bool = False


def read_rtf(data: bytes) -> FileFacts:
    source = data[data.index(b"{") :].decode("latin-1")
    notices = ["Its pictures were left out."] if "\\pict" in source else []
    if "FORMCHECKBOX" in source and "\\fftype1" not in source:
        notices.append("Its tick boxes were saved without their ticks.")
    return document("application/rtf", as_markdown(_marked(source).encode("latin-1"), "rtf"), *notices)


def _marked(source: str) -> str:
    output: list[str] = []
    group, outer, place, field_depth = _Group(), list[_Group](), 0, 0
    # What to write once the group at each depth has ended.
    endings: dict[int, str] = {}
    while token := _TOKEN.match(source, place):
        piece, word, place = token[0], token["word"], token.end()
        if piece == "{":
            outer.append(group)
        elif piece == "}":
            piece += endings.pop(len(outer), "")
            group = outer.pop()
            if not outer:
                return "".join([*output, piece])
        elif token["text"] and group.is_text:
            piece = _styled(piece, group)
        elif word == "tab" and group.is_text and not group.is_deleted:
            piece = _written(TAB)
        elif word == "bin":
            piece, place = "", place + max(0, int(token["number"] or 0))
        elif word in _LABELS:
            opening, closing = label(f"{_LABELS[word]}: \0").split("\0")
            piece, group = "\\plain " + _written(opening), _Group(is_labelled=True)
            endings[len(outer)] = _written(closing) + ("" if word == "annotation" else "\\par ")
        elif word == "par" and group.is_labelled:
            piece = "{ }"
        elif word == "formfield":
            # It is inside the field's instruction, which is not shown.
            endings[field_depth] = _written(_form_value(source, token.start("word") - 1))
        elif word:
            field_depth = len(outer) if word == "field" else field_depth
            group = _after(word, token["number"] != "0", bool(token["star"]), group)
        output.append(piece)
    raise Fault("This document is damaged: it ends too early.")


def _after(word: str, is_on: bool, is_optional: bool, group: _Group) -> _Group:
    if word in ("footnote", "shptxt"):
        return _Group()
    if is_optional or word in _NOT_TEXT:
        return replace(group, is_text=False)
    if word in _SCRIPTS:
        return replace(group, script=_SCRIPTS[word] if is_on else "")
    if word == "v":
        return replace(group, is_hidden=is_on)
    if word == "deleted":
        return replace(group, is_deleted=is_on)
    return replace(group, script="", is_hidden=False, is_deleted=False) if word == "plain" else group


def _styled(text: str, group: _Group) -> str:
    if group.is_deleted:
        return "{}"
    for span in filter(None, [group.script, "hidden" * group.is_hidden]) if text.strip() else []:
        text = _written(SPANS[span][0]) + text + _written(SPANS[span][1])
    return re.sub("  +", lambda indent: _written(SPACE * len(indent[0])), text)


def _form_value(source: str, start: int) -> str:
    field = match[0] if (match := _FORM_FIELD.match(source, start)) else ""
    numbers = {name: int(number) for name, number in re.findall(r"\\ff(type|res|defres)(\d+)", field)}
    # 25 means that it has been left as it was.
    result = numbers.get("defres", 0) if numbers.get("res", 25) == 25 else numbers["res"]
    if numbers.get("type") == 1:
        return tick_box(bool(result))
    entries = re.findall(r"\\ffl\b ?([^{}]*)", field)
    return label(f"Chosen: {entries[result]}") if result < len(entries) else ""


def _written(text: str) -> str:
    """In RTF, where a character's number is signed."""
    escaped = (each if each.isascii() else f"{{\\uc0\\u{(ord(each) ^ 0x8000) - 0x8000} }}" for each in text)
    return "{" + "".join(escaped) + "}"
