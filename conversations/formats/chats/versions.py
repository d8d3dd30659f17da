"""For apps that keep a line of messages without ids, each with its other versions beside it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from conversations.formats.chats.building import build_chat
from conversations.formats.chats.chat import Chat
from conversations.formats.chats.nodes import Node
from conversations.formats.chats.turns import own_words_of
from conversations.formats.chats.values import digest


@dataclass(frozen=True)
class Versions:
    nodes: list[Node]
    chosen: int


def chosen_of(index: object, count: int) -> int:
    return index if isinstance(index, int) and 0 <= index < count else count - 1


def build_from_versions(chat: Chat, messages: Iterable[Versions]) -> Chat:
    """Versions are siblings, and the next message goes below the chosen one.

    An id is made of the words down to it. Positions would not do, as they shift when a version is deleted.
    """
    nodes = []
    for versions in messages:
        repeats: Counter[str] = Counter()
        for node in versions.nodes:
            words = digest(node.role, "".join("".join(own_words_of(node.pieces)).split()))
            repeats[words] += 1
            node.id, node.parent = digest(chat.selected or chat.id, words, repeats[words]), chat.selected
        if versions.nodes:
            nodes += versions.nodes
            chat.selected = versions.nodes[versions.chosen].id
    return build_chat(chat, nodes)
