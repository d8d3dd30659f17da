"""Which output limits a call can be sent, for when a budget has to choose one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from conversations.core.errors import FailureKind, ProviderError
from conversations.core.requests import Capabilities
from conversations.providers.capabilities import THINKING_BUDGETS

_SHORTEST_ANSWER = 100
# Where nothing is known of a model, any limit this high is likelier to be refused than reached.
_HIGHEST_GUESS = 64_000
_MOST_THAT_ANY_MODEL_WRITES = 128_000
# Just under the maximums that are common.
_COMMON_LIMITS = (16_000, 8000, 4000, 1000)


@dataclass(frozen=True)
class OutputRange:
    model: Capabilities
    settings: Mapping[str, Any]
    """As they would be sent with no budget."""
    input_tokens: int
    shortest_answer: int = 0

    @property
    def padded_input(self) -> int:
        """The input is only estimated, and writing it to a cache costs a quarter more."""
        return self.input_tokens * 5 // 4

    @property
    def asked(self) -> int | None:
        return self.settings.get("max_tokens")

    @property
    def is_bounded(self) -> bool:
        """The provider keeps to `most` without being told more."""
        return bool(self.asked or self.model.max_output)

    @property
    def least(self) -> int:
        """Reasoning counts as output, and Claude refuses a limit that its thinking would fill."""
        thinking = 0
        if effort := self.settings.get("reasoning_effort"):
            thinking = THINKING_BUDGETS[effort if self.model.thinking_budget else "low"]
        return min(thinking + max(self.shortest_answer, _SHORTEST_ANSWER), self.most)

    @property
    def most(self) -> int:
        return self.asked or self.model.max_output or self.model.window or _MOST_THAT_ANY_MODEL_WRITES

    def limit_within(self, tokens: int) -> int | None:
        """None where the settings can go as they are."""
        if tokens >= (self.most if self.is_bounded else min(self.most, _HIGHEST_GUESS)):
            return None
        if window := self.model.window:
            # Some servers refuse a limit that, with the input, is more than the window.
            room = max(window - self.padded_input, (window - self.input_tokens) // 2, self.least)
            return min(tokens, room)
        return tokens


def lower_limit_after(error: ProviderError, limit: int, least: int) -> int | None:
    """The next to try, if the provider may have refused this one as too high."""
    is_about_tokens = error.kind == FailureKind.REFUSED and "token" in str(error).lower()
    if is_about_tokens or error.kind == FailureKind.CONTEXT_TOO_LONG:
        return next((lower for lower in _COMMON_LIMITS if least <= lower < limit), None)
    return None
