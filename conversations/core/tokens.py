"""Estimates of size in tokens. Each provider counts in its own way, and only after the call."""

import json
import math
from collections.abc import Sequence

from conversations.core.citations import sources_as_sent
from conversations.core.parts import MOST_RESULT_CHARACTERS, File, Part, Reasoning, Text, ToolCall, ToolResult
from conversations.core.requests import Message, ModelRequest, ToolSpec

_MESSAGE_TOKENS = 4
IMAGE_TOKENS = 1200


def text_tokens(text: str) -> int:
    """About four ASCII characters make a token. Other scripts need about one for each character."""
    ascii_length = len(text.encode("ascii", "ignore"))
    return math.ceil(ascii_length / 4) + len(text) - ascii_length


def turn_tokens(parts: Sequence[Part]) -> int:
    return _MESSAGE_TOKENS + sum(map(_part_tokens, parts))


def tool_tokens(tool: ToolSpec) -> int:
    return text_tokens(json.dumps(tool.model_dump()))


def texts_of(message: Message) -> list[str]:
    content = message.get("content") or ""
    texts = [content] if isinstance(content, str) else [block.get("text", "") for block in content]
    return texts + [call["function"]["arguments"] for call in message.get("tool_calls", [])]


def message_tokens(message: Message) -> int:
    return sum(map(text_tokens, texts_of(message)))


def request_tokens(request: ModelRequest) -> int:
    return request.tokens or sum(map(message_tokens, request.messages)) + sum(map(tool_tokens, request.tools))


def _part_tokens(part: Part) -> int:
    match part:
        case Reasoning():
            return 0
        case Text() if part.text.isspace():
            return 0
        case Text() if part.text:
            return text_tokens(part.text + sources_as_sent([part]))
        case ToolResult(files=[*files]):
            of_files = (min(_part_tokens(file), MOST_RESULT_CHARACTERS // 4) for file in files)
            return text_tokens(part.text) + sum(of_files)
        case File():
            return text_tokens(part.name) + (IMAGE_TOKENS if part.kind == "image" else part.text_tokens)
        case ToolCall():
            return _MESSAGE_TOKENS + text_tokens(part.name + part.arguments)
        case _:
            return text_tokens(part.text)
