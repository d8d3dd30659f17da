"""What every tool offers."""

from dataclasses import dataclass
from typing import Any, Protocol
from uuid import UUID

from conversations.core.requests import ToolSpec


@dataclass(frozen=True)
class Asker:
    user_id: int
    reply_id: UUID
    """The end of the path on which the call is made."""


@dataclass(frozen=True)
class ToolOutput:
    text: str
    is_error: bool = False


class Tool(Protocol):
    @property
    def spec(self) -> ToolSpec: ...

    async def call(self, arguments: dict[str, Any], asker: Asker) -> ToolOutput: ...
