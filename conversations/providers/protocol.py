"""The one door to models."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from typing import Any, Protocol

from conversations.core.events import StreamEvent
from conversations.core.requests import ModelRequest


@dataclass(frozen=True)
class Endpoint:
    """Where a connection's requests go, and with what key."""

    name: str
    kind: str
    base_url: str = ""
    api_key: str = field(default="", repr=False)
    is_own_key: bool = False
    """The key is that of the person who is asking, so no admin can mend it."""


class Provider(Protocol):
    def stream(self, request: ModelRequest) -> AsyncGenerator[StreamEvent, None]:
        """Ends with `Finished` or raises `ProviderError`. Closing it closes the upstream request."""
        ...

    async def body_of(self, request: ModelRequest) -> dict[str, Any] | None:
        """What `stream` would post, without sending it. None if that cannot be known."""
        ...
