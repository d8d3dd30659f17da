"""Reads a Jupyter notebook's cells and the text of their outputs."""

import json
import re
from typing import Any

from conversations.formats.facts import FileFacts, document

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_EMBEDDED_PICTURE = re.compile(r"data:image/[\w.+-]+;base64,[\w+/=]+")
_PICTURE = "[A picture, left out]"
_RICH_OUTPUT = "[An HTML or interactive output, left out]"


def read_notebook(text: str) -> FileFacts | None:
    """None for JSON that is no notebook. One that is cut short raises, or its plots would go as base64."""
    try:
        notebook = json.loads(text)
    except ValueError:
        if '"execution_count"' in text:
            raise
        return None
    if "nbformat" not in notebook or "cells" not in notebook:
        return None
    words = "\n\n".join(_cell(number, cell) for number, cell in enumerate(notebook["cells"], start=1))
    count = words.count(_PICTURE) + words.count(_RICH_OUTPUT)
    notice = f"Left out: {count:,} of its pictures and rich outputs." if count else ""
    return document("application/x-ipynb+json", words, notice)


def _cell(number: int, cell: dict[str, Any]) -> str:
    lines = [f"[Cell {number}, {cell['cell_type']}]", _joined(cell.get("source"))]
    lines += [_PICTURE] * len(cell.get("attachments") or ())
    if outputs := cell.get("outputs"):
        lines += ["[Output]", *map(_output, outputs)]
    return _EMBEDDED_PICTURE.sub(_PICTURE, "\n".join(filter(None, lines)))


def _output(output: dict[str, Any]) -> str:
    if output.get("output_type") == "error":
        error = "\n".join(output.get("traceback") or [f"{output.get('ename')}: {output.get('evalue')}"])
        return _COLOUR.sub("", error)
    data = output.get("data") or {}
    if any(media_type.startswith("image/") for media_type in data):
        return _PICTURE
    text = _joined(
        output.get("text") or data.get("text/markdown") or data.get("text/latex") or data.get("text/plain")
    )
    if data and (not text or text.startswith("<IPython.")):
        return _RICH_OUTPUT
    return _COLOUR.sub("", text)


def _joined(lines: str | list[str] | None) -> str:
    return "".join(lines or "").rstrip()
