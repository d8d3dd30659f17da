from collections.abc import Sequence
from typing import Literal, TypedDict


class Setup(TypedDict, total=False):
    """Holds from one reply on, for its branch alone. What is left out stays as it is."""

    system_prompt: str
    temperature: float | None
    max_tokens: int | None
    reasoning_effort: Literal["low", "medium", "high"] | None
    tools: Sequence[str]
    """The names of the server's tools."""
    reset: Sequence[Literal["system_prompt", "temperature", "max_tokens", "reasoning_effort", "tools"]]
    """These go back to the conversation's."""
