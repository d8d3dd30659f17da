"""Makes a forest of parent links that may be missing, repeated or circular. Nothing here recurses."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from conversations.core.errors import Invalid
from conversations.formats.chats.nodes import Node, in_a_line
from conversations.formats.chats.values import Json, as_id, as_list, dicts_in

UNKNOWN_BRANCHES = (
    "Its messages branch in a way that Coppice does not know, and would be misread as one line."
)

_IDS = ("id", "uuid", "message_id", "messageId", "_id")
_PARENTS = {
    *("parent", "parent_id", "parentId", "parent_uuid", "parentUuid"),
    *("parent_message_id", "parentMessageId", "parent_message_uuid"),
}
_CHILDREN = ("children", "childrenIds", "children_ids", "replies")
_BRANCHING = _PARENTS.union(_CHILDREN)


def has_links(messages: Iterable[Json]) -> bool:
    return any(each[key] not in (None, "", []) for each in messages for key in _BRANCHING.intersection(each))


def linked(nodes: Iterable[Node], messages: Sequence[Json]) -> list[Node]:
    """For a list that is as a rule one line. Whatever links its messages have are followed, or refused."""
    line = in_a_line(nodes)
    if not has_links(messages):
        return line
    pairs = list(zip(line, messages, strict=True))
    ids = {as_id(message.get(key)): node.id for node, message in pairs for key in _IDS if key in message}
    ids.pop("", None)
    children = [(each, node) for node, said in pairs for key in _CHILDREN for each in as_list(said.get(key))]
    if not ids or any(isinstance(child, dict) for child, _ in children):
        raise Invalid(UNKNOWN_BRANCHES)
    listed_by = {ids.get(as_id(child)): node.id for child, node in children}
    for node, message in pairs:
        named = [message[key] for key in sorted(_PARENTS.intersection(message))]
        if any(isinstance(parent, dict | list) for parent in named):
            raise Invalid(UNKNOWN_BRANCHES)
        if parent := as_id(*named):
            node.parent = ids.get(parent, f"{parent} (absent)")
        elif named or children:
            node.parent = listed_by.get(node.id)
    return line


def unnested(roots: list[Json], key: str) -> Iterator[tuple[Json, int | None]]:
    """Each message in the file's order, with the position of the one that it is nested in."""
    waiting: list[tuple[Json, int | None]] = [(root, None) for root in reversed(roots)]
    position = 0
    while waiting:
        message, above = waiting.pop()
        yield message, above
        waiting += ((child, position) for child in reversed(dicts_in(message.get(key))))
        position += 1


def connected(links: Mapping[str, Iterable[str]]) -> Iterable[list[str]]:
    """Groups the keys that are linked, even if only through something that is not a key, in order."""
    leaders: dict[str, str] = {}

    def leader(key: str) -> str:
        while (above := leaders.get(key, key)) != key:
            leaders[key] = leaders.get(above, above)
            key = leaders[key]
        return key

    for key, others in links.items():
        for other in others:
            leaders[leader(key)] = leader(other)
    groups = defaultdict(list)
    for key in links:
        groups[leader(key)].append(key)
    return groups.values()


def in_sibling_order(nodes: list[Node], lists_of_children: Iterable[Iterable[str]]) -> list[Node]:
    """As their parent lists them, or else by time. Only the order among siblings is affected."""
    listed = {child: position for children in lists_of_children for position, child in enumerate(children)}
    siblings = defaultdict(list)
    for node in nodes:
        siblings[node.parent].append(node)
    for group in (group for group in siblings.values() if len(group) > 1):
        if all(node.id in listed for node in group):
            group.sort(key=lambda node: listed[node.id])
        elif all(node.created_at and not node.mark for node in group):
            group.sort(key=lambda node: node.created_at.timestamp() if node.created_at else 0)
    in_order = {parent: iter(group) for parent, group in siblings.items()}
    return [next(in_order[node.parent]) for node in nodes]


def parents_first(nodes: Iterable[Node]) -> list[Node]:
    """Otherwise in the order given. A node whose parent cannot be used becomes a root."""
    by_id = _by_id(nodes)
    _cut_bad_links(by_id)
    listed = list(by_id.values())
    children: dict[str | None, list[int]] = defaultdict(list)
    for position, node in enumerate(listed):
        children[node.parent].append(position)
    ready, ordered = children[None], []
    while ready:
        ordered.append(listed[heapq.heappop(ready)])
        for position in children.pop(ordered[-1].id, ()):
            heapq.heappush(ready, position)
    return ordered


def _by_id(nodes: Iterable[Node]) -> dict[str, Node]:
    by_id: dict[str, Node] = {}
    for position, node in enumerate(nodes):
        if by_id.get(node.id) == node:
            continue
        while not node.id or node.id in by_id:
            node.id = f"{node.id}#{position}"
        by_id[node.id] = node
    return by_id


def _cut_bad_links(by_id: Mapping[str, Node]) -> None:
    reached_from: dict[str, str] = {}
    for start, node in by_id.items():
        while node.id not in reached_from:
            reached_from[node.id] = start
            if node.parent is None or node.parent not in by_id:
                node.parent = None
                break
            node = by_id[node.parent]
            if reached_from.get(node.id) == start:
                node.parent = None
