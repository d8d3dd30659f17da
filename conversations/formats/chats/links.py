"""Makes a forest of parent links that may be missing, repeated or circular. Nothing here recurses."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from conversations.formats.chats.nodes import Node
from conversations.formats.chats.values import Json, dicts_in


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
