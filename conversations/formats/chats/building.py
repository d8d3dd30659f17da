"""Builds a conversation from any format's nodes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from conversations.core.errors import Invalid
from conversations.core.parts import Text, text_of
from conversations.core.vocabulary import Role
from conversations.formats.chats.ancestry import Ancestry
from conversations.formats.chats.chat import Chat, ChatSource, ChatTurn
from conversations.formats.chats.links import parents_first
from conversations.formats.chats.nodes import Node
from conversations.formats.chats.restoring import restore, restore_facts
from conversations.formats.chats.setups import follow_recorded, lift_system_messages
from conversations.formats.chats.turns import continues_reply, is_blank, is_reworded, make_turn, own_words_of
from conversations.formats.chats.values import digest, is_unique

_BLANK = "It is blank: it has no messages with anything in them."
_LOST_PARENTS = "Some of its messages follow one that is not in the file, so each starts a branch of its own."

# Replies that fork halfway each get a copy of what they share, which could otherwise grow as a square.
_MOST_COPIED_PIECES = 500_000
_NO_TEXT = Text(text="")
_ZEROS = "00000000-0000"


@dataclass
class _Tree:
    turns: list[ChatTurn] = field(default_factory=list)
    turn_of: dict[str | None, str | None] = field(default_factory=dict)
    """For every node, the turn that it went into, or else the nearest above it."""
    own_words: dict[str, list[str]] = field(default_factory=dict)


def build_chat(chat: Chat, nodes: Iterable[Node]) -> Chat:
    """Fills in `chat`, whose `selected` and labels may name any node. Raises `Invalid` if it is blank."""
    links = [(node, node.parent) for node in nodes]
    ordered = parents_first(node for node, _ in links)
    # Each app has one name for what is above its roots, besides a UUID of zeros.
    tops = {(parent or _ZEROS)[: len(_ZEROS)] for node, parent in links if node.parent is None}
    is_marked = any(node.mark for node in ordered)
    if is_marked:
        ordered = restore(chat, ordered)
    kept, kept_above = _drop_empty(ordered)
    kept = _take_system_prompt(chat, kept)
    if not kept:
        raise Invalid(_BLANK)
    tree = _join_replies(kept)
    tree.turn_of = {node: tree.turn_of.get(above) for node, above in kept_above.items()}
    chat.turns, chat.findings.own_words = tree.turns, tree.own_words
    if len(tops) > 1 and sum(turn.parent is None for turn in chat.turns) > 1:
        chat.findings.remarks.append(_LOST_PARENTS)
    _add_sources(tree, kept)
    restore_facts(chat, kept)
    _select_leaf(chat, tree.turn_of.get(chat.selected))
    _move_labels(chat, tree)
    _fill_gaps(chat)
    if not is_marked and not is_unique(chat.id):
        # Only the first turn is sure to be the same in a later export.
        first = chat.turns[0]
        chat.id = digest(chat.id or str(first.created_at), first.id, text_of(first.parts))
    # Only now, so that a chat keeps the id that it got while these were notes.
    if system_ids := {node.id for node in kept if node.role == "system" and not node.mark}:
        lift_system_messages(chat, system_ids)
    if recorded := {tree.turn_of[node.id]: node.settings for node in kept if node.settings}:
        follow_recorded(chat, recorded)
    return chat


def _drop_empty(ordered: Sequence[Node]) -> tuple[list[Node], dict[str | None, str | None]]:
    kept = []
    kept_above: dict[str | None, str | None] = {None: None}
    for node in ordered:
        node.parent = kept_above[node.parent]
        if node.mark:
            node.pieces = [piece for piece in node.pieces if piece != _NO_TEXT]
        else:
            node.pieces = [piece for piece in node.pieces if not is_blank(piece)]
        is_kept = node.pieces or node.mark or (node.error and node.role == "assistant")
        kept_above[node.id] = node.id if is_kept else node.parent
        if is_kept:
            kept.append(node)
    return kept, kept_above


def _take_system_prompt(chat: Chat, kept: list[Node]) -> list[Node]:
    """The system messages that stand above every other message."""
    child_counts = Counter(node.parent for node in kept)
    prompts = [chat.system_prompt] if chat.system_prompt.strip() else []
    count, last = 0, None
    for node in kept:
        texts = [piece for piece in node.pieces if isinstance(piece, Text)]
        if node.role != "system" or node.mark or child_counts[last] > 1 or len(texts) < len(node.pieces):
            break
        prompts.append(text_of(texts))
        count, last = count + 1, node.id
    chat.system_prompt = "\n\n".join(dict.fromkeys(prompts))
    for node in kept[count:]:
        if node.parent == last:
            node.parent = None
    return kept[count:]


def _join_replies(kept: Sequence[Node]) -> _Tree:
    by_id: dict[str | None, Node] = {node.id: node for node in kept}
    joined = {node.id for node in kept if node.parent and continues_reply(node, by_id[node.parent])}
    continued = {node.parent for node in kept if node.id in joined}
    answered = {node.parent for node in kept if node.id not in joined}
    tree, pieces_left = _Tree(), _MOST_COPIED_PIECES + sum(len(node.pieces) for node in kept)
    first_nodes = []
    for node in kept:
        if node.id in continued and node.id not in answered:
            continue
        run = [node]
        while run[-1].id in joined:
            run.append(by_id[run[-1].parent])
        pieces_left -= sum(len(each.pieces) or 1 for each in run)
        if pieces_left < 0:
            raise Invalid("Its replies fork halfway too many times.")
        tree.turns.append(make_turn(run[::-1], run[-1].parent))
        if is_reworded(pieces := [piece for each in reversed(run) for piece in each.pieces]):
            tree.own_words[node.id] = own_words_of(pieces)
        first_nodes.append(run[-1].id)
        for each in run:
            tree.turn_of.setdefault(each.id, node.id)
    if joined:
        # Siblings are in the order in which they began, not that in which they ended.
        positions = {node.id: position for position, node in enumerate(kept)}
        starts = {turn.id: positions[first] for turn, first in zip(tree.turns, first_nodes, strict=True)}
        tree.turns.sort(key=lambda turn: starts[turn.id])
    return tree


def _add_sources(tree: _Tree, kept: Sequence[Node]) -> None:
    if not (merges := [node for node in kept if node.other_parents]):
        return
    turns = {turn.id: turn for turn in tree.turns}
    ancestry = Ancestry({turn.id: turn.parent for turn in tree.turns})
    for node in merges:
        turn = turns[tree.turn_of[node.id] or node.id]
        for source in dict.fromkeys(tree.turn_of.get(other) for other in node.other_parents):
            if source and (count := ancestry.count_apart(source, turn.id)):
                turn.sources.append(ChatSource(turn=source, turn_count=count))


def _select_leaf(chat: Chat, named: str | None) -> None:
    """The newest leaf at or below the turn that the file names, or in the whole tree."""
    below = {named}
    for turn in chat.turns:
        if turn.parent in below:
            below.add(turn.id)
    below -= {turn.parent for turn in chat.turns}
    leaves = [turn for turn in reversed(chat.turns) if turn.id in below]
    chat.selected = max(leaves, key=lambda turn: turn.created_at.timestamp() if turn.created_at else 0).id


def _move_labels(chat: Chat, tree: _Tree) -> None:
    labels, chat.labels = chat.labels, []
    has_main = False
    for label in labels:
        if (tip := tree.turn_of.get(label.tip)) and not (label.is_main and has_main):
            chat.labels.append(label.model_copy(update={"tip": tip}))
            has_main |= label.is_main


def _fill_gaps(chat: Chat) -> None:
    times = [turn.created_at for turn in chat.turns if turn.created_at]
    chat.created_at = chat.created_at or min(times, default=None)
    chat.active_at = chat.active_at or max(times, default=chat.created_at)
    replies = (turn for turn in reversed(chat.turns) if turn.role == Role.ASSISTANT)
    chat.model = chat.model or next((turn.model for turn in replies if turn.model), "")
