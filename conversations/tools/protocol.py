"""What every tool is given, and what it gives back."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Protocol

from conversations.core.new_files import NewFile
from conversations.core.parts import Text, text_of
from conversations.core.requests import ToolSpec
from conversations.tools.path import Path


@dataclass(frozen=True)
class Asker:
    user_id: int
    path: Path


@dataclass(frozen=True)
class ToolOutput:
    parts: tuple[Text, ...]
    is_error: bool = False
    files: tuple[NewFile, ...] = ()

    @classmethod
    def saying(cls, *texts: str, is_error: bool = False) -> "ToolOutput":
        return cls(tuple(Text(text=text) for text in texts), is_error)

    @classmethod
    def error(cls, text: str) -> "ToolOutput":
        return cls.saying(text, is_error=True)

    @property
    def text(self) -> str:
        return text_of(self.parts)


class Effect(Enum):
    """What a call does to whatever other calls can see. It decides their order."""

    NONE = auto()
    READS = auto()
    WRITES = auto()

    def follows(self, earlier: "Effect") -> bool:
        """Whether such a call must wait for the end of one that the model made before it."""
        both = (self, earlier)
        return Effect.WRITES in both and Effect.NONE not in both


class Tool(Protocol):
    @property
    def spec(self) -> ToolSpec: ...

    @property
    def effect(self) -> Effect: ...

    async def call(self, arguments: dict[str, Any], asker: Asker) -> ToolOutput: ...
