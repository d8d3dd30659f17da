"""Shows Claude's artifacts, and the files that it wrote, in place of the calls that made them."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from conversations.core.parts import Reasoning, Text, ToolCall
from conversations.core.text import fenced
from conversations.formats.chats.documents import NOT_APPLIED, Document, Shelf
from conversations.formats.chats.nodes import Node, Piece, Result
from conversations.formats.chats.readers.claude_citations import with_citations
from conversations.formats.chats.values import Json, as_dict, as_text, parse_inner

_TAG = re.compile(r"<(antThinking|antArtifact)\b([^<>]*)>(.*?)(?:</\1>|\Z)", re.DOTALL)
_ATTRIBUTE = re.compile(r'\b(title|type|language)="([^"]*)"')
_LANGUAGES = {
    "application/vnd.ant.mermaid": "mermaid",
    "application/vnd.ant.react": "jsx",
    "image/svg+xml": "svg",
    "text/html": "html",
    "text/markdown": "markdown",
}
_TOOLS = ("artifacts", "create_file", "str_replace")


def show_artifacts(nodes: Sequence[Node]) -> None:
    if any(map(_is_edit, (piece for node in nodes for piece in node.pieces))):
        shelf = Shelf()
        for node in shelf.along(nodes):
            node.pieces = _with_documents(node.pieces, shelf)


def _is_edit(piece: Piece) -> bool:
    return isinstance(piece, ToolCall) and piece.name in _TOOLS


def _with_documents(pieces: list[Piece], shelf: Shelf) -> list[Piece]:
    """A reply that changes one document several times shows it once, as it left it."""
    shown: dict[int, list[Piece]] = {}
    last_shown_at: dict[str, int] = {}
    for index, (call, following) in enumerate(pairwise([*pieces, None])):
        result = following if isinstance(following, Result) else None
        if not (isinstance(call, ToolCall) and _is_edit(call)):
            continue
        is_answered = result and result.call_id in ("", call.id) and result.name in ("", call.name)
        if result and is_answered and result.is_error:
            continue
        asked = as_dict(parse_inner(call.arguments))
        key = as_text(asked.get("id"), asked.get("path"))
        if document := _carry_out(asked, key, shelf):
            if key in last_shown_at:
                shown[last_shown_at[key]] = []
            shown[index], last_shown_at[key] = [document.written], index
            if is_answered:
                shown[index + 1] = []
        elif call.name == "artifacts":
            shown[index] = [call, NOT_APPLIED]
    return [each for index, piece in enumerate(pieces) for each in shown.get(index, [piece])]


def _carry_out(asked: Json, key: str, shelf: Shelf) -> Document | None:
    if not (text := as_text(asked.get("content"), asked.get("file_text"))):
        old, new = as_text(asked.get("old_str")), as_text(asked.get("new_str"))
        return shelf.change(key, partial(_replaced, old, new))
    before = shelf.documents.get(key, Document("", "", ""))
    name = posixpath.basename(as_text(asked.get("path")))
    extension = posixpath.splitext(name)[1][1:]
    language = as_text(_language(asked), "markdown" if extension == "md" else extension, before.language)
    if language == "markdown":
        text = with_citations(text, asked.get("md_citations")).text
    return shelf.put(key, Document(as_text(asked.get("title"), name, before.title), language, text))


def _replaced(old: str, new: str, text: str) -> str | None:
    return text.replace(old, new, 1) if old and old in text else None


def _language(artifact: Json) -> str:
    return as_text(artifact.get("language"), _LANGUAGES.get(as_text(artifact.get("type"))))


def without_tags(piece: Piece) -> Iterator[Piece]:
    """In 2024, artifacts and the thoughts before them were tags in the text."""
    if not isinstance(piece, Text) or not _TAG.search(piece.text):
        yield piece
        return
    text, start = "", 0
    for tag in _TAG.finditer(piece.text):
        text, start = text + piece.text[start : tag.start()], tag.end()
        if tag[1] == "antArtifact":
            text += _tagged(dict(_ATTRIBUTE.findall(tag[2])), tag[3])
        else:
            yield from (Text(text=text), Reasoning(text=tag[3].strip()))
            text = ""
    yield Text(text=text + piece.text[start:])


def _tagged(attributes: Json, body: str) -> str:
    heading = f"**{attributes['title']}**\n" if attributes.get("title") else ""
    code = fenced(body.strip("\n"), _language(attributes))
    return f"{heading}\n{code}\n"
