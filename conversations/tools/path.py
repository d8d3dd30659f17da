"""The path on which a call is made. It is a tool's only way to what is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from conversations.tools.mcp.servers import McpAddress, Records

MOST_LISTED = 10


@dataclass(frozen=True)
class Excerpt:
    number: int
    role: str
    text: str


@dataclass(frozen=True)
class Listing:
    excerpts: Sequence[Excerpt]
    """At most `MOST_LISTED`."""
    total: int


@dataclass(frozen=True)
class Reading:
    earlier: Listing
    turn: Excerpt
    """With its whole text."""
    children: Listing


class Path(Protocol):
    """The "others" are the turns of its conversation that are not on it."""

    @property
    def reply_id(self) -> UUID:
        """The reply that asks, with which it ends."""

    async def time_zone(self) -> str:
        """That of its owner's browser. Blank if they have never sent from one."""

    def records_of(self, server: McpAddress) -> Records: ...

    async def other_ends(self) -> Listing: ...

    async def search_others(self, query: str) -> Listing: ...

    async def read_other(self, number: int) -> Reading | None: ...
