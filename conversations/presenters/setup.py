"""The fields that set a conversation up, whether it is new or not."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, get_args

from conversations.core.requests import ReasoningEffort
from conversations.core.setup import Setup
from conversations.core.tokens import tool_tokens
from conversations.models import User
from conversations.queries.tools import Toolbox
from conversations.queries.writing import instructions_of

_LIMITS = {"max_tokens", "context_budget", "overflow"}
_OVERFLOWS = {
    "summarise": "Summarise old turns",
    "keep_last": "Keep the last turns",
    "refuse": "Refuse to send",
}


@dataclass(frozen=True)
class ToolChoice:
    name: str
    description: str = ""
    tag: str = ""
    tokens: int = 0


def setup_fields(setup: Setup, user: User) -> dict[str, Any]:
    """The context of `chat/_setup.html`."""
    toolbox = Toolbox(user.pk)
    return {
        "setup": setup,
        "instructions": setup.instructions or instructions_of(user),
        "has_limits": not _LIMITS.isdisjoint(setup.stored_options()),
        "efforts": get_args(ReasoningEffort),
        "overflows": _OVERFLOWS.items(),
        "tool_choices": tool_choices(setup.tools, toolbox),
        "sign_ins": toolbox.sign_ins(),
    }


def tool_choices(chosen: Iterable[str], toolbox: Toolbox) -> list[ToolChoice]:
    """A chosen tool is listed even while it is away, or sending the form would drop it."""
    offered = toolbox.tools()
    choices = [
        ToolChoice(
            name,
            each.tool.spec.description,
            "" if each.trusted else "asks first",
            tool_tokens(each.tool.spec),
        )
        for name, each in offered.items()
    ]
    away = [name for name in dict.fromkeys(chosen) if name not in offered]
    return choices + [ToolChoice(name, tag="unavailable") for name in away]
