"""A request, laid out for reading."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from asgiref.sync import async_to_sync

from conversations.core.errors import CoppiceError
from conversations.core.requests import Message, ModelRequest
from conversations.models import Turn
from conversations.presenters.parts import readable_json
from conversations.presenters.setup_origin import setup_origin
from conversations.queries.catalogue import Catalogue
from conversations.queries.requests import cycle_count, record_of, request_of

_DATA = re.compile(r"[A-Za-z0-9+/]{2000,}=*")
_SEALED = "[sealed by the provider]"


@dataclass(frozen=True)
class MessageView:
    role: str
    lines: list[str]
    reasoning: list[str]


@dataclass(frozen=True)
class BodyView:
    json: str
    is_as_posted: bool


def inspect(reply: Turn, cycle: int | None) -> dict[str, Any]:
    rebuilt, count = request_of(reply, cycle), cycle_count(reply)
    request, number, record = rebuilt.request, cycle or count, record_of(reply)
    return {
        "reply": reply,
        "sent": request,
        "messages_sent": [_message_view(message) for message in request.messages],
        "setup_origin": setup_origin(reply, record),
        "notices": rebuilt.notices,
        "awaits_summary": rebuilt.awaits_summary,
        "cycle_numbers": range(1, count + 1),
        "cycle_number": number,
        "cycle": next(iter(reply.cycles[number - 1 :]), None),
        # The template calls it, by when a preview's transaction has ended.
        "body": partial(_body_view, reply.model, request, record.capabilities.values["dialect"]),
    }


def _body_view(model: str, request: ModelRequest, dialect: str) -> BodyView:
    posted = None
    with suppress(CoppiceError):
        target = Catalogue().target(model)
        # Its connection's name may since have been given to another kind of provider.
        if target.capabilities.dialect == dialect:
            posted = async_to_sync(target.provider.body_of)(request)
    tools = {"tools": [tool.model_dump() for tool in request.tools]} if request.tools else {}
    body = posted or {"model": request.model_id, **request.settings, "messages": request.messages, **tools}
    return BodyView(_DATA.sub(_elide, json.dumps(body, ensure_ascii=False, indent=2)), bool(posted))


def _message_view(message: Message) -> MessageView:
    content = message.get("content") or []
    lines = [content] if isinstance(content, str) else [_block_line(block) for block in content]
    for call in message.get("tool_calls", []):
        lines.append(f"Calls {call['function']['name']} with {readable_json(call['function']['arguments'])}")
    return MessageView(message["role"], lines, _reasoning_lines(message))


def _reasoning_lines(message: Message) -> list[str]:
    """Each dialect takes it back in its own field, and some of it can be read only by the provider."""
    blocks = [*message.get("thinking_blocks", []), *message.get("reasoning_details", [])]
    lines = [_reasoning_text(block) for block in blocks]
    if any("provider_specific_fields" in holder for holder in (message, *message.get("tool_calls", []))):
        lines.append(_SEALED)
    echoed = message.get("reasoning_content", "")
    return [*lines, echoed] if echoed.strip() else lines


def _reasoning_text(block: object) -> str:
    """An imported turn's block can be anything."""
    fields = block if isinstance(block, dict) else {}
    return str(fields.get("thinking") or fields.get("text") or fields.get("summary") or _SEALED)


def _block_line(block: dict[str, Any]) -> str:
    if block["type"] == "text":
        return str(block["text"])
    return f"[{block['type'].removesuffix('_url').replace('_', ' ')}, sent whole]"


def _elide(data: re.Match[str]) -> str:
    return f"{data[0][:24]}… ({len(data[0]):,} characters)"
