"""Zeroes the unused middle of SQLite's pages.

When SQLite moves rows between pages it leaves copies there, which `secure_delete` never clears. Its own
cure is VACUUM, for the whole of which every writer waits.
The layout is that of https://sqlite.org/fileformat2.html.
"""

import os
from functools import cache
from pathlib import Path

from django.db import connection

# By a page's first byte. Any other page starts with a page's number, which has such a byte only past this.
_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
_MOST_PAGES = 2**25


class PageFile:
    """Pages count from 0. The first is left alone, as it holds only the schema."""

    def __init__(self) -> None:
        with connection.cursor() as cursor:
            self._page_bytes, count, has_pointer_maps = (
                cursor.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("page_size", "page_count", "auto_vacuum")
            )
        self.page_count = count if count < _MOST_PAGES and not has_pointer_maps else 0
        self._path = Path(connection.settings_dict["NAME"]).resolve()
        self._descriptor = _opened_for_good(self._path, self._path.stat().st_ino)

    def with_leftovers(self, pages: range) -> list[int]:
        return [page for page in pages if page and self._leftovers_in(page)]

    def wipe(self, pages: list[int]) -> bool:
        """Call it in a transaction, before its first write. Does nothing unless the log is empty.

        With the write lock held and the log empty, nothing else can write to the file.
        """
        assert connection.in_atomic_block
        if Path(f"{self._path}-wal").stat().st_size:
            return False
        for page in pages:
            if gap := self._leftovers_in(page):
                os.pwrite(self._descriptor, bytes(len(gap)), gap.start)
        # Or this connection would write them back from its cache. The others drop theirs at its commit.
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA shrink_memory")
        return True

    def _leftovers_in(self, page: int) -> range | None:
        """The place in the file between the page's pointers and its cells, unless that is all zeros."""
        offset = page * self._page_bytes
        data = os.pread(self._descriptor, self._page_bytes, offset)
        if len(data) < self._page_bytes or data[0] not in _HEADER_BYTES:
            return None
        start = _HEADER_BYTES[data[0]] + 2 * int.from_bytes(data[3:5])
        stop = int.from_bytes(data[5:7]) or 65536
        is_dirty = start < stop <= len(data) and data.count(0, start, stop) < stop - start
        return range(offset + start, offset + stop) if is_dirty else None


@cache
def _opened_for_good(path: Path, _inode: int) -> int:
    """Closing any descriptor of the file would drop every lock that this process's connections hold on it."""
    return os.open(path, os.O_RDWR)
