"""Finds where two paths part in logarithmic time, by skew-binary jump pointers (Myers, 1983)."""

from collections.abc import Mapping


class Ancestry:
    def __init__(self, parents: Mapping[str, str | None]) -> None:
        """Parents must come before their children."""
        self._parent: dict[str | None, str | None] = {None: None}
        self._jump: dict[str | None, str | None] = {None: None}
        self._depth: dict[str | None, int] = {None: 0}
        depth, jump = self._depth, self._jump
        for turn, parent in parents.items():
            far = jump[parent]
            is_even = depth[parent] - depth[far] == depth[far] - depth[jump[far]]
            self._parent[turn] = parent
            depth[turn], jump[turn] = depth[parent] + 1, jump[far] if is_even else parent

    def count_apart(self, turn: str, other: str) -> int:
        """How many turns of the path to `turn` are not on the path to `other`."""
        level = min(self._depth[turn], self._depth[other])
        one, two = self._up_to(turn, level), self._up_to(other, level)
        while one != two:
            step = self._parent if self._jump[one] == self._jump[two] else self._jump
            one, two = step[one], step[two]
        return self._depth[turn] - self._depth[one]

    def _up_to(self, turn: str | None, level: int) -> str | None:
        while self._depth[turn] > level:
            turn = self._jump[turn] if self._depth[self._jump[turn]] >= level else self._parent[turn]
        return turn
