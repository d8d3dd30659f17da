"""What a model is asked, and what it can take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pydantic import BaseModel, Field

from conversations.core.parts import Part

Message = dict[str, Any]
"""In OpenAI's chat format, as LiteLLM takes it."""

ReasoningEffort = Literal["low", "medium", "high"]

Prefill = Literal["", "message", "trimmed", "prefix", "continue_final_message"]
"""How a model takes the start of its reply: not at all, as the last message, as one that ends in no white
space, or with one of those two fields."""


class ToolSpec(BaseModel, frozen=True):
    name: str
    description: str
    input_schema: dict[str, Any]


class Sampling(BaseModel, frozen=True):
    """What a user asks of every model in a conversation. None leaves it to the model."""

    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: int | None = Field(None, gt=0, lt=2**31)
    reasoning_effort: ReasoningEffort | None = None


class Capabilities(BaseModel, frozen=True):
    """What one model takes. A reply records this, so that its history can always be built again."""

    dialect: Literal["openai", "anthropic", "gemini"]
    origin: str
    """Provider data goes back only to the origin that it names."""
    media_types: tuple[str, ...] = ()
    """The files that it takes as they are."""
    tools: bool = False
    temperature: bool = False
    reasoning_effort: bool = False
    window: int | None = None
    max_output: int | None = None
    default_max_tokens: int | None = None
    """The output limit to send when the user has set none."""
    thinking_budget: bool = False
    """Its reasoning effort is a number of tokens, which the output limit must exceed."""
    echoes_reasoning: bool = False
    """It refuses a tool call that comes back without `reasoning_content`."""
    binds_reasoning: bool = False
    """It refuses its own signed reasoning once anything before it has changed, as a trim changes it."""
    short_call_ids: bool = False
    """It takes only call ids of nine letters and digits, as Mistral's models do."""
    marks_cache: bool = False
    """It stores a prefix only where the request marks one, though its dialect is not Anthropic's."""
    thinks_unasked: bool = False
    """It thinks with no effort set, and shows its thoughts only if asked to."""
    sets_window: bool = False
    """Its server is told, with each call, how large a window to load."""
    may_convert_heic: bool = True
    """False where the server had no decoder, so that installing one does not change an old request."""
    prefill: Prefill = ""
    repeats_prefill: bool = False
    """Its server may send the prefill back before the new words."""


@dataclass(frozen=True)
class Seam:
    """Where a model is to go on from."""

    text: str
    is_between_words: bool = False
    last_words: str = ""
    """What it is asked to copy first. Empty where the text is a prefill."""


@dataclass(frozen=True)
class ModelRequest:
    model_id: str
    """The provider's own name for the model, without the connection."""
    messages: Sequence[Message]
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Sampling settings under their OpenAI names, such as `max_tokens`."""
    tools: Sequence[ToolSpec] = ()
    tokens: int | None = field(default=None, compare=False)
    """An estimate made as the meter's is. The messages alone could not give that of its files."""
    cut_reply: Sequence[Part] = field(default=(), compare=False)
    """What its answer carries on, after Continue."""
    capabilities: Capabilities | None = field(default=None, compare=False)
    """Those that it was built for, with what the server reported and an admin corrected."""
    seam: Seam | None = field(default=None, compare=False)

    @property
    def is_prefilled(self) -> bool:
        return self.seam is not None and not self.seam.last_words

    def limited_to(self, max_tokens: int | None) -> "ModelRequest":
        return replace(self, settings={**self.settings, "max_tokens": max_tokens}) if max_tokens else self
