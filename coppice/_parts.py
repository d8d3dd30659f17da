"""The typed pieces that a message is made of."""

import mimetypes
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

UNKNOWN_MEDIA_TYPE = "application/octet-stream"


@dataclass(frozen=True)
class Citation:
    url: str
    title: str = ""
    number: int | None = None
    """What "[1]" in the text stands for."""
    start: int = field(default=0, repr=False)
    """Where in the text its number begins to mean this source."""


@dataclass(frozen=True)
class Text:
    text: str
    citations: tuple[Citation, ...] = field(default=(), compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Reasoning:
    text: str


@dataclass(frozen=True)
class File:
    """An image, or any other file."""

    data: bytes = field(repr=False)
    name: str = "file"
    media_type: str = field(default="", compare=False)
    """By default it is guessed from the name. The server goes by the bytes alone."""

    def __post_init__(self) -> None:
        if not isinstance(self.data, bytes):
            raise TypeError("A File is made from bytes. To read one from disk, use File.from_path().")
        if not self.media_type:
            object.__setattr__(self, "media_type", mimetypes.guess_type(self.name)[0] or UNKNOWN_MEDIA_TYPE)

    @classmethod
    def from_path(cls, path: str | os.PathLike[str]) -> Self:
        return cls(Path(path).read_bytes(), Path(path).name)


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any]
    """Empty where the model wrote something other than a JSON object."""


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    text: str
    is_error: bool = False
    seconds: float | None = field(default=None, compare=False)
    files: tuple[File, ...] = field(default=(), compare=False, repr=False, kw_only=True)


Part = Text | Reasoning | File | ToolCall | ToolResult
