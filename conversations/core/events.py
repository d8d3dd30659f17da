"""What a provider's stream yields."""

from dataclasses import dataclass
from typing import Any, Literal

from conversations.core.parts import PartType, ToolCall
from conversations.core.usage import Usage

FinishReason = Literal["stop", "length", "content_filter", "tool_calls"]


@dataclass(frozen=True, slots=True)
class Preparing:
    """The model cannot answer yet, because it is being downloaded or loaded."""

    label: str
    fraction: float | None = None


@dataclass(frozen=True, slots=True)
class PartGrew:
    """More output. A change of type opens a new part."""

    type: PartType
    text: str


@dataclass(frozen=True, slots=True)
class PartClosed:
    """Gives the open part of this type its provider data. With none open, it makes one with no text."""

    type: PartType
    provider_data: dict[str, Any]


@dataclass(frozen=True, slots=True)
class WasReasoning:
    """The open text part has turned out to be reasoning. Its characters stay as they are."""


@dataclass(frozen=True, slots=True)
class Cited:
    """A source of this call's text, as the provider gave it. It may come at any time, and more than once."""

    url: str
    title: str = ""
    number: int | None = None
    """What "[1]" in the text stands for, where the provider numbers its sources."""


@dataclass(frozen=True, slots=True)
class Drew:
    """A whole picture that the model made."""

    url: str
    """A data: URL, still encoded. Any other address is kept as a link, and never opened."""


@dataclass(frozen=True, slots=True)
class ToolCalled:
    """A whole call. These come after the rest of the output."""

    call: ToolCall


@dataclass(frozen=True, slots=True)
class Finished:
    """The last event of a stream that ended as the provider meant it to."""

    reason: FinishReason
    provider_reason: str
    usage: Usage
    explanation: str = ""
    """The provider's own sentence on why it blocked the request."""
    is_billed: bool = False
    """The usage's cost is what the provider says that it charged, so no price list applies."""


PartEvent = PartGrew | PartClosed | Cited | Drew
StreamEvent = Preparing | PartEvent | WasReasoning | ToolCalled | Finished
