"""Reads OpenAssistant's trees, and its flat lists of messages."""

from collections.abc import Iterator
from functools import partial
from math import inf

from conversations.core.parts import Text
from conversations.formats.chats.attachments import Attachments
from conversations.formats.chats.building import build_chat
from conversations.formats.chats.chat import Chat
from conversations.formats.chats.links import connected, unnested
from conversations.formats.chats.nodes import Missing, Node
from conversations.formats.chats.reader import Outcome, Reader, attempt
from conversations.formats.chats.records import Record
from conversations.formats.chats.values import Json, as_dict, as_id, as_text, as_time

_Ranked = tuple[float, Node]


class OasstReader(Reader):
    def __init__(self, files: Attachments, place: str) -> None:
        super().__init__(files, place)
        # The messages of a flat list, which may come in any order.
        self._loose: dict[str, tuple[list[_Ranked], str]] = {}
        self._links: dict[str, list[str]] = {}

    @staticmethod
    def recognises(value: Json) -> bool:
        message = as_dict(value.get("prompt")) or value
        return bool(_id(message)) and "text" in message and message.get("role") in ("prompter", "assistant")

    def read(self, value: Json, record: Record) -> Iterator[Outcome]:
        top = as_dict(value.get("prompt")) or value
        ranked: list[_Ranked] = []
        for message, above in unnested([top], "replies"):
            parent = _parent(message) if above is None else ranked[above][1].id
            ranked.append((_rank(message), _node(message, parent)))
        if top is not value or (len(ranked) > 1 and not _parent(top)):
            yield attempt(record.place, partial(_chat, ranked))
        else:
            self._loose[_id(top)] = ranked, record.place
            self._links[_id(top)] = [
                link for link in (_parent(top), as_id(top.get("message_tree_id"))) if link
            ]

    def finish(self) -> Iterator[Outcome]:
        for ids in connected(self._links):
            ranked = [each for own_id in ids for each in self._loose[own_id][0]]
            yield attempt(self._loose[ids[0]][1], partial(_chat, ranked))


def _chat(ranked: list[_Ranked]) -> Chat:
    """It opens on the path of the best-ranked replies."""
    ids = {node.id for _, node in ranked}
    best: dict[str | None, str] = {}
    for _, node in sorted(ranked, key=lambda each: each[0]):
        best.setdefault(node.parent if node.parent in ids else None, node.id)
    root = leaf = best.get(None, "")
    while leaf in best:
        leaf = best.pop(leaf)
    return build_chat(Chat(id=root, selected=leaf, turns=[]), (node for _, node in ranked))


def _node(message: Json, parent: str) -> Node:
    node = Node(
        _id(message), parent or None, pieces=[Text(text=as_text(message.get("text")))], ends_reply=True
    )
    node.role = "assistant" if message.get("role") == "assistant" else "user"
    node.model, node.created_at = as_text(message.get("model_name")), as_time(message.get("created_date"))
    # Without it, the replies to it would make no sense.
    if message.get("deleted") is True:
        node.pieces.append(Missing("OpenAssistant marks this message as deleted."))
    return node


def _rank(message: Json) -> float:
    if message.get("deleted") is True:
        return inf
    rank = message.get("rank")
    return rank if isinstance(rank, int) else 2**31


def _id(message: Json) -> str:
    return as_id(message.get("message_id"), message.get("user_message_id"))


def _parent(message: Json) -> str:
    return as_id(message.get("parent_id"), message.get("parent_message_id"))
