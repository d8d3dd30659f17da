"""The fields that set a conversation up, whether it is new or not."""

from dataclasses import dataclass
from typing import get_args

from conversations.core.options import Options
from conversations.core.requests import ReasoningEffort
from conversations.core.tokens import tool_tokens
from conversations.queries.tools import Toolbox


@dataclass(frozen=True)
class ToolChoice:
    name: str
    description: str
    asks_first: bool
    is_on: bool
    tokens: int


@dataclass(frozen=True)
class Setup:
    system_prompt: str
    options: Options

    efforts = get_args(ReasoningEffort)
    overflows = (
        ("summarise", "Summarise old turns"),
        ("keep_last", "Keep the last turns"),
        ("refuse", "Refuse to send"),
    )

    @property
    def tools(self) -> list[ToolChoice]:
        return [
            ToolChoice(
                name,
                offered.tool.spec.description,
                not offered.trusted,
                name in self.options.tools,
                tool_tokens(offered.tool.spec),
            )
            for name, offered in Toolbox().tools().items()
        ]
