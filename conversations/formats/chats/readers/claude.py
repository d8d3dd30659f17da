"""Reads Claude.ai's data export, and the single conversations that browser extensions save."""

from collections.abc import Iterator
from itertools import pairwise

from conversations.core.parts import Text
from conversations.core.vocabulary import Status
from conversations.formats.chats.attachments import absent
from conversations.formats.chats.blocks import read_content
from conversations.formats.chats.building import build_chat
from conversations.formats.chats.chat import Chat
from conversations.formats.chats.links import has_links, linked
from conversations.formats.chats.nodes import Missing, Node, Piece, role_named
from conversations.formats.chats.reader import WholeReader
from conversations.formats.chats.readers.claude_artifacts import show_artifacts, without_tags
from conversations.formats.chats.readers.claude_citations import with_citations
from conversations.formats.chats.turns import is_blank
from conversations.formats.chats.values import Json, as_dict, as_id, as_text, as_time, dicts_in

_TAKEN_FOR_A_VERSION = Missing(
    "The export does not say what this message follows. It is shown as another version of the one before it."
)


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
        nodes = linked((self._node(each, n, chat.model) for n, each in enumerate(messages)), messages)
        if not has_links(messages):
            _set_versions_apart(nodes)
        show_artifacts(nodes)
        return build_chat(chat, nodes)

    def _node(self, message: Json, index: int, model: str) -> Node:
        node = Node(as_id(message.get("uuid"), index), created_at=as_time(message.get("created_at")))
        pieces = list(self._pieces(message.get("content") or message.get("text")))
        if role_named(as_text(message.get("sender"), message.get("role"))) == "assistant":
            node.role, node.model, node.ends_reply = "assistant", model, True
            node.status = Status.STOPPED if message.get("stop_reason") == "user_canceled" else Status.COMPLETE
            if pieces and isinstance(first := pieces[0], Text) and not first.text.startswith("  "):
                pieces[0] = first.model_copy(update={"text": first.text.removeprefix(" ")})
            pieces = [each for piece in pieces for each in without_tags(piece)]
        node.pieces = [*pieces, *self._attached(message)]
        return node

    def _pieces(self, content: object) -> Iterator[Piece]:
        for block in content if isinstance(content, list) else [content]:
            fields = as_dict(block)
            if fields.get("type") == "text" and fields.get("citations"):
                yield with_citations(as_text(fields.get("text")), fields["citations"])
            else:
                yield from read_content(block, self.files)

    def _attached(self, message: Json) -> Iterator[Piece]:
        named = set()
        for attachment in dicts_in(message.get("attachments")):
            named.add(name := as_text(attachment.get("file_name")))
            yield self.files.from_text(name, as_text(attachment.get("extracted_content")))
        for file in dicts_in(message.get("files_v2") or message.get("files")):
            if (name := as_text(file.get("file_name"))) not in named:
                yield absent(name)


def _set_versions_apart(line: list[Node]) -> None:
    """Older exports name no parents. Claude never answers itself, so a second reply was made by Retry."""
    for before, node in pairwise(line):
        if before.role == node.role == "assistant":
            node.parent = before.parent
            if not all(map(is_blank, node.pieces)):
                node.pieces.append(_TAKEN_FOR_A_VERSION)
