"""Joins the frames of many running replies, since a frame costs much the same however full it is."""

from collections import defaultdict
from itertools import zip_longest


class Gathering:
    def __init__(self) -> None:
        self._frames: dict[str, list[str]] = defaultdict(list)

    def add(self, name: str, frames: list[str]) -> None:
        self._frames[name] += frames

    def take(self) -> list[str]:
        """A reply's frames stay apart and in order. Replies go by name, which hides their blind order."""
        gathered, self._frames = self._frames, defaultdict(list)
        rounds = zip_longest(*(gathered[name] for name in sorted(gathered)), fillvalue="")
        return list(map("".join, rounds))
