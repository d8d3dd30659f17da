"""What the readers share."""

MOST_PIECES = 300_000


class Unstrippable(Exception):
    """The picture cannot be told from what comes with it, so the file must not be passed on."""


class Allowance:
    """A file of millions of tiny or overlapping pieces would otherwise hold a core, or fill the memory."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._pieces_left = MOST_PIECES
        self._bytes_left = 2 * len(data)

    def step(self) -> None:
        self._pieces_left -= 1
        if self._pieces_left < 0:
            raise Unstrippable

    def read(self, start: int, length: int) -> bytes:
        self.step()
        self._bytes_left -= length
        if self._bytes_left < 0 or start + length > len(self._data):
            raise Unstrippable
        return self._data[start : start + length]


def big(data: bytes) -> int:
    return int.from_bytes(data, "big")


def little(data: bytes) -> int:
    return int.from_bytes(data, "little")
