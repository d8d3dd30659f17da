"""Undoes what an export to another app's format did to a conversation, from the marks that it left."""

from collections.abc import Sequence

from conversations.formats.chats.chat import Chat
from conversations.formats.chats.marks import CHAT_FIELDS, ChatMark
from conversations.formats.chats.nodes import Node
from conversations.formats.chats.setups import set_own


def restore(chat: Chat, ordered: Sequence[Node]) -> list[Node]:
    """Gives each marked turn one node, with its old id. Messages added in the other app stay as they are."""
    restored = []
    old_ids: dict[str | None, str] = {}
    turns: dict[str, Node] = {}
    taken = {node.id for node in ordered}
    for node in ordered:
        node.parent = old_ids.get(node.parent, node.parent)
        if mark := node.mark:
            if mark.id == node.parent and mark.id in turns:
                old_ids[node.id] = mark.id
                turns[mark.id].pieces += node.pieces
                continue
            if mark.id in turns or (mark.id != node.id and mark.id in taken):
                # The other app copied a message, mark and all.
                node.mark = None
            else:
                old_ids[node.id] = mark.id
                node.id, node.other_parents = mark.id, ()
                turns[mark.id] = node
        restored.append(node)
    for node in restored:
        node.other_parents = tuple(old_ids.get(other, other) for other in node.other_parents)
    chat.selected = old_ids.get(chat.selected, chat.selected)
    for label in chat.labels:
        label.tip = old_ids.get(label.tip, label.tip)
    for mark in (node.mark for node in turns.values() if node.mark):
        chat.id = mark.conversation
        mark.sources = [source for source in mark.sources if source.turn in turns]
        # What the other app has a field for may have been changed there.
        if mark.chat:
            _take_back_own_setup(chat, mark.chat)
            for name in CHAT_FIELDS:
                setattr(chat, name, getattr(chat, name) or getattr(mark.chat, name))
            known = {label.name for label in mark.chat.labels}
            chat.labels = mark.chat.labels + [label for label in chat.labels if label.name not in known]
    return restored


def _take_back_own_setup(chat: Chat, mark: ChatMark) -> None:
    """Or the open branch's settings would pass to all the others."""
    if mark.written and mark.own:
        own, read = mark.own.values, chat.setup
        untouched = (name for name, value in mark.written.values.items() if getattr(read, name) == value)
        set_own(chat, {name: own[name] for name in untouched if name in own})


def restore_facts(chat: Chat, nodes: Sequence[Node]) -> None:
    facts = {node.id: node.mark.fact for node in nodes if node.mark and node.mark.fact}
    indexes = {text: index for index, text in enumerate(dict.fromkeys(facts.values()))}
    chat.facts = list(indexes)
    for turn in chat.turns:
        if turn.id in facts:
            turn.fact = indexes[facts[turn.id]]
