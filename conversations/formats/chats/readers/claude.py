"""Reads Claude.ai's data export, and the single conversations that browser extensions save."""

import re
from collections.abc import Iterator

from conversations.core.parts import Reasoning, Text
from conversations.core.text import fenced
from conversations.core.vocabulary import Status
from conversations.formats.chats.attachments import absent
from conversations.formats.chats.blocks import read_content
from conversations.formats.chats.building import build_chat
from conversations.formats.chats.chat import Chat
from conversations.formats.chats.nodes import Node, Piece, in_a_line, role_named
from conversations.formats.chats.reader import WholeReader
from conversations.formats.chats.values import Json, as_id, as_text, as_time, dicts_in

_TAG = re.compile(r"<(antThinking|antArtifact)\b([^<>]*)>(.*?)(?:</\1>|\Z)", re.DOTALL)
_ATTRIBUTE = re.compile(r'\b(title|type|language)="([^"]*)"')
_LANGUAGES = {
    "application/vnd.ant.mermaid": "mermaid",
    "application/vnd.ant.react": "jsx",
    "image/svg+xml": "svg",
    "text/html": "html",
    "text/markdown": "markdown",
}


class ClaudeReader(WholeReader):
    has_side_files = True

    @staticmethod
    def recognises(value: Json) -> bool:
        return isinstance(value.get("chat_messages"), list)

    def chat(self, value: Json) -> Chat:
        chat = Chat(
            id=as_id(value.get("uuid")),
            title=as_text(value.get("name")),
            model=as_text(value.get("model")),
            pinned=value.get("is_starred") is True,
            created_at=as_time(value.get("created_at")),
            active_at=as_time(value.get("updated_at")),
            selected=as_id(value.get("current_leaf_message_uuid")),
            turns=[],
        )
        messages = dicts_in(value["chat_messages"])
        # Older exports name no parents, so their order is all there is.
        nodes = in_a_line(self._node(message, index, chat.model) for index, message in enumerate(messages))
        for node, message in zip(nodes, messages, strict=True):
            node.parent = as_id(message.get("parent_message_uuid")) or node.parent
        return build_chat(chat, nodes)

    def _node(self, message: Json, index: int, model: str) -> Node:
        node = Node(as_id(message.get("uuid"), index), created_at=as_time(message.get("created_at")))
        pieces = read_content(message.get("content") or message.get("text"), self.files)
        if role_named(message.get("sender")) == "assistant":
            node.role, node.model, node.ends_reply = "assistant", model, True
            node.status = Status.STOPPED if message.get("stop_reason") == "user_canceled" else Status.COMPLETE
            if pieces and isinstance(first := pieces[0], Text) and not first.text.startswith("  "):
                pieces[0] = Text(text=first.text.removeprefix(" "))
            pieces = [each for piece in pieces for each in _without_tags(piece)]
        node.pieces = [*pieces, *self._attached(message)]
        return node

    def _attached(self, message: Json) -> Iterator[Piece]:
        named = set()
        for attachment in dicts_in(message.get("attachments")):
            named.add(name := as_text(attachment.get("file_name")))
            yield self.files.from_text(name, as_text(attachment.get("extracted_content")))
        for file in dicts_in(message.get("files_v2") or message.get("files")):
            if (name := as_text(file.get("file_name"))) not in named:
                yield absent(name)


def _without_tags(piece: Piece) -> Iterator[Piece]:
    """In 2024, artifacts and the thoughts before them were tags in the text."""
    if not isinstance(piece, Text):
        yield piece
        return
    text, start = "", 0
    for tag in _TAG.finditer(piece.text):
        text, start = text + piece.text[start : tag.start()], tag.end()
        if tag[1] == "antArtifact":
            text += _artifact(dict(_ATTRIBUTE.findall(tag[2])), tag[3])
        else:
            yield from (Text(text=text), Reasoning(text=tag[3].strip()))
            text = ""
    yield Text(text=text + piece.text[start:])


def _artifact(attributes: dict[str, str], body: str) -> str:
    language = attributes.get("language") or _LANGUAGES.get(attributes.get("type", ""), "")
    heading = f"**{attributes['title']}**\n" if attributes.get("title") else ""
    code = fenced(body.strip("\n"), language)
    return f"{heading}\n{code}\n"
