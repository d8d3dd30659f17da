"""A request in the form that Ollama's own API takes."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from conversations.core.requests import Message, ModelRequest
from conversations.providers.tool_schemas import function_of

_OPTIONS = {"temperature": "temperature", "max_tokens": "num_predict"}


def chat_body(request: ModelRequest, window: int) -> dict[str, Any]:
    settings = request.settings
    options = {theirs: settings[ours] for ours, theirs in _OPTIONS.items() if ours in settings}
    body: dict[str, Any] = {
        "model": request.model_id,
        "messages": list(_messages(request.messages)),
        "options": options | {"num_ctx": window},
        # Or it drops old messages to make room, before the reply and during it, and says nothing.
        "truncate": False,
        "shift": False,
        "stream": True,
    }
    if request.tools:
        body["tools"] = [function_of(tool) for tool in request.tools]
    if effort := settings.get("reasoning_effort"):
        body["think"] = effort
    return body


def _messages(messages: Sequence[Message]) -> Iterator[Message]:
    tool_names: dict[str, str] = {}
    for message in messages:
        sent = Message(role=message["role"], **_content(message.get("content") or ""))
        if message.get("reasoning_content", "").strip():
            sent["thinking"] = message["reasoning_content"]
        if calls := message.get("tool_calls"):
            sent["tool_calls"] = [_call(call) for call in calls]
            tool_names |= {call["id"]: call["function"]["name"] for call in calls}
        if call_id := message.get("tool_call_id"):
            sent |= {"tool_call_id": call_id, "tool_name": tool_names[call_id]}
        yield sent


def _content(content: str | list[Message]) -> Message:
    if isinstance(content, str):
        return {"content": content}
    text = "\n\n".join(block["text"] for block in content if block["type"] == "text")
    images = [block["image_url"]["url"].partition(",")[2] for block in content if block["type"] != "text"]
    return {"content": text} | ({"images": images} if images else {})


def _call(call: Message) -> Message:
    function = call["function"]
    return {"id": call["id"], "function": {**function, "arguments": json.loads(function["arguments"])}}
