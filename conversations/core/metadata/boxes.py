"""The boxes that HEIC, AVIF, MP4 and QuickTime files are made of."""

from collections.abc import Iterator
from typing import NamedTuple

from conversations.core.metadata.pieces import Allowance, Unstrippable, big


class Box(NamedTuple):
    name: bytes
    start: int
    body_start: int
    end: int


def boxes_in(data: bytes, allowance: Allowance, at: int = 0, end: int | None = None) -> Iterator[Box]:
    """They end at the first thing that is no whole box, such as a trailer."""
    end = len(data) if end is None else end
    while at + 8 <= end:
        allowance.step()
        size, header = big(data[at : at + 4]) or end - at, 8
        if size == 1:
            size, header = big(data[at + 8 : at + 16]), 16
        if not header <= size <= end - at:
            return
        yield Box(data[at + 4 : at + 8], at, at + header, at + size)
        at += size


def bodies_in(data: bytes, allowance: Allowance) -> list[tuple[bytes, bytes]]:
    return [(each.name, data[each.body_start : each.end]) for each in boxes_in(data, allowance)]


def box(name: bytes, *contents: bytes) -> bytes:
    return b"".join([(8 + sum(map(len, contents))).to_bytes(4, "big"), name, *contents])


class Fields:
    """Reads in turn the numbers of a box that starts with a version and flags."""

    def __init__(self, body: bytes, allowance: Allowance) -> None:
        self._body, self._allowance, self.at = body, allowance, 0
        self.version, self.flags = self.take(1), self.take(3)

    def take(self, size: int) -> int:
        self._allowance.step()
        self.at += size
        if self.at > len(self._body):
            raise Unstrippable
        return big(self._body[self.at - size : self.at])
