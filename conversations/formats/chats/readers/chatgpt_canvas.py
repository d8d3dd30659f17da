"""Shows each version of a ChatGPT canvas in place of the call that made it."""

import math
import re
import time
from collections.abc import Mapping, Sequence
from functools import partial

import regex

from conversations.core.parts import ToolCall
from conversations.formats.chats.documents import NOT_APPLIED, Document, Shelf
from conversations.formats.chats.nodes import Node, Result, Written
from conversations.formats.chats.values import Json, as_dict, as_id, as_text, dicts_in, parse_inner

_CREATE, _UPDATE = "canmore.create_textdoc", "canmore.update_textdoc"
_GROUP = re.compile(r"\\([1-9])")
_COUNT = re.compile(r"(?<!\\)\{(\d{1,9})")
# An update is a regular expression from the file. Compiling one writes its counted repeats out.
_MOST_REPEATS = 10_000
_MOST_SECONDS = 2


def show_canvases(nodes: Sequence[Node], metadata: Mapping[str, Json]) -> None:
    calls = {
        node.id: piece
        for node in nodes
        for piece in node.pieces
        if isinstance(piece, ToolCall) and piece.name in (_CREATE, _UPDATE)
    }
    if not calls:
        return
    answers = {node.parent: node for node in nodes if node.role == "tool" and node.parent in calls}
    shelf, deadline = Shelf(), time.monotonic() + _MOST_SECONDS
    for node in shelf.along(nodes):
        call, answer = calls.get(node.id), answers.get(node.id)
        canvas = as_dict(metadata[answer.id].get("canvas")) if answer else {}
        if not call or canvas.get("is_failure") or (answer and _has_failed(answer)):
            continue
        asked, key = as_dict(parse_inner(call.arguments)), as_id(canvas.get("textdoc_id"))
        if call.name == _UPDATE:
            document = _update(shelf, key, dicts_in(asked.get("updates")), deadline)
        elif text := as_text(asked.get("content")):
            language = as_text(asked.get("type")).partition("code/")[2].replace("react", "jsx") or "markdown"
            document = shelf.put(key or node.id, Document(as_text(asked.get("name")), language, text))
        else:
            document = None
        node.pieces = [document.written] if document else [*node.pieces, NOT_APPLIED]
        if document and answer:
            # Dropping it would give a reply that ends here another id than earlier imports gave it.
            answer.pieces = [Written("")]


def _has_failed(answer: Node) -> bool:
    results = (piece for piece in answer.pieces if isinstance(piece, Result))
    return any(result.is_error or result.text.startswith("Failed") for result in results)


def _update(shelf: Shelf, key: str, updates: list[Json], deadline: float) -> Document | None:
    if not updates:
        return None
    if not key:
        key = next(reversed([*shelf.documents]), "")
    if key not in shelf.documents and updates[0].get("pattern") == ".*":
        # The user began it, so only what the model made of it is in the export.
        shelf.put(key, Document("", "", ""))
    return shelf.change(key, partial(_updated, updates, shelf.room, deadline))


def _updated(updates: list[Json], room: int, deadline: float, text: str) -> str | None:
    for update in updates:
        pattern, replacement = as_text(update.get("pattern")), as_text(update.get("replacement"))
        seconds = deadline - time.monotonic()
        if pattern == ".*":
            text = replacement
            continue
        if seconds <= 0 or math.prod(int(count) or 1 for count in _COUNT.findall(pattern)) > _MOST_REPEATS:
            return None
        try:
            matches = regex.finditer(pattern, text, flags=regex.DOTALL, timeout=seconds)
            pieces, position = [], 0
            for match in matches:
                room -= len(replacement) + len(match[0]) * replacement.count("\\") + 1
                if room < 0:
                    return None
                pieces += [text[position : match.start()], _GROUP.sub(partial(_group, match), replacement)]
                position = match.end()
                if update.get("multiple") is not True:
                    break
        except (regex.error, TimeoutError, ValueError):
            return None
        if not pieces:
            return None
        text = "".join([*pieces, text[position:]])
    return text


def _group(match: re.Match[str], reference: re.Match[str]) -> str:
    """Any other backslash is part of the document, which is often code."""
    number = int(reference[1])
    return (match[number] or "") if number <= match.re.groups else reference[0]
