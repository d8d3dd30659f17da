"""Server-sent events, as the HTML standard parses them. Ids and `retry` are only for reconnecting."""

from codecs import BOM_UTF8
from collections.abc import Callable

Event = tuple[bytes, bytes]
"""Its name, which is empty unless the server gave one, and its data."""


class EventParser:
    def __init__(self, is_whole: Callable[[bytes], bool] = lambda _: False) -> None:
        """Some servers put no blank line after an event. `is_whole` says that a line's data is all of one."""
        self._is_whole = is_whole
        self._line = bytearray()
        self._name = b""
        self._data: list[bytes] = []
        self._data_bytes = 0
        self._is_at_start = True
        self._is_after_cr = False

    @property
    def held_bytes(self) -> int:
        return len(self._line) + self._data_bytes

    @property
    def open_data(self) -> list[bytes]:
        return self._data

    def feed(self, received: bytes) -> list[Event]:
        events: list[Event] = []
        for line in self._lines(received):
            if not line:
                if self._data:
                    events.append((self._name, b"\n".join(self._data)))
                self._name, self._data, self._data_bytes = b"", [], 0
                continue
            field, _, value = line.partition(b":")
            value = value.removeprefix(b" ")
            if field == b"data":
                if len(self._data) == 1 and self._is_whole(self._data[0]):
                    events.append((self._name, self._data.pop()))
                self._data_bytes = len(line) + (self._data_bytes if self._data else 0)
                self._data.append(value)
            elif field == b"event":
                self._name = value
            elif field == b"error":
                # Not in the standard, but llama.cpp has reported failures so.
                events.append((field, value))
        return events

    def _lines(self, received: bytes) -> list[bytes]:
        """Those that have now ended. A line ends at CR, LF or both."""
        if not received:
            return []
        is_rest_of_crlf = self._is_after_cr and received.startswith(b"\n")
        self._is_after_cr = received.endswith(b"\r")
        received = received[1:] if is_rest_of_crlf else received
        end = max(received.rfind(b"\n"), received.rfind(b"\r")) + 1
        if not end:
            self._line += received
            return []
        whole, self._line = bytes(self._line) + received[:end], bytearray(received[end:])
        if self._is_at_start:
            whole, self._is_at_start = whole.removeprefix(BOM_UTF8), False
        return whole.splitlines()
