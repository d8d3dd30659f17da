"""The typed pieces that a turn is made of, and their stored form."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter


class Text(BaseModel, frozen=True):
    type: Literal["text"] = "text"
    text: str
    provider_data: dict[str, Any] | None = None


class Reasoning(BaseModel, frozen=True):
    type: Literal["reasoning"] = "reasoning"
    text: str
    seconds: float | None = None
    provider_data: dict[str, Any] | None = None


FileKind = Literal["image", "pdf", "document", "text", "audio", "video", "other"]


class File(BaseModel, frozen=True):
    """Names a stored file, with what was learnt of it when it was uploaded."""

    type: Literal["image", "file"] = "file"
    sha256: str
    name: str
    kind: FileKind
    media_type: str
    size: int
    pages: int | None = None
    text_tokens: int = 0
    """An estimate for its extracted text. Zero where it has none."""
    notice: str = ""
    """What the user should know, such as that a scanned PDF has no text."""

    @property
    def is_picture(self) -> bool:
        """An image that every browser can draw."""
        return self.kind == "image" and self.media_type not in ("image/tiff", "image/heic")


class ToolCall(BaseModel, frozen=True):
    type: Literal["tool_call"] = "tool_call"
    id: str
    """Unique within its reply."""
    name: str
    arguments: str
    """As the model wrote them, which is not always valid JSON."""
    provider_data: dict[str, Any] | None = None


class ToolResult(BaseModel, frozen=True):
    """Follows its cycle's calls, in the order in which they ended. Any other part then opens a new cycle."""

    type: Literal["tool_result"] = "tool_result"
    call_id: str
    text: str
    is_error: bool = False
    seconds: float | None = None
    skipped: Literal["denied", "cycle_limit"] | None = None
    """Why the tool was never run."""
    may_have_run: bool | None = None
    """The reply ended while the tool was at work."""


Part = Annotated[Text | Reasoning | File | ToolCall | ToolResult, Field(discriminator="type")]
PartType = Literal["text", "reasoning"]
"""The parts that stream."""
ProviderPart = Text | Reasoning | ToolCall
"""The parts that can carry provider data."""

_PARTS = TypeAdapter(list[Part])


def load_parts(stored: object) -> list[Part]:
    return _PARTS.validate_python(stored)


def dump_parts(parts: Iterable[Part]) -> list[dict[str, Any]]:
    return [part.model_dump(exclude_none=True) for part in parts]


def text_of(parts: Sequence[Part]) -> str:
    """What the speaker said, without reasoning."""
    return "\n\n".join(part.text for part in parts if isinstance(part, Text) and part.text)


def files_of(parts: Sequence[Part]) -> list[File]:
    return [part for part in parts if isinstance(part, File)]


def through_last_result(parts: Sequence[Part]) -> list[Part]:
    """Empty if no tool has answered."""
    ends = (index + 1 for index, part in enumerate(parts) if isinstance(part, ToolResult))
    return list(parts[: max(ends, default=0)])


def open_calls(parts: Sequence[Part]) -> list[ToolCall]:
    answered = {part.call_id for part in parts if isinstance(part, ToolResult)}
    return [part for part in parts if isinstance(part, ToolCall) and part.id not in answered]


def split_into_cycles(parts: Sequence[Part]) -> list[list[Part]]:
    """Each model call's output, with the results of the tools that it called."""
    cycles: list[list[Part]] = []
    for part in parts:
        if not cycles or (isinstance(cycles[-1][-1], ToolResult) and not isinstance(part, ToolResult)):
            cycles.append([])
        cycles[-1].append(part)
    return cycles
