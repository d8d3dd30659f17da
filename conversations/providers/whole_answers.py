"""Some servers answer a request for a stream with one JSON body. This gives the chunks that it stands for."""

import json
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]


def as_chunks(answer: Json) -> list[Json]:
    """An error, and Gemini's answer, already have the form of a chunk."""
    if answer.get("type") == "message":
        return list(_anthropic_events(answer))
    if not answer.get("choices"):
        return [answer]
    choice = dict(answer["choices"][0])
    delta = choice.pop("message", None) or choice.get("delta") or {}
    if calls := delta.get("tool_calls"):
        delta["tool_calls"] = [call | {"index": index} for index, call in enumerate(calls)]
    return [answer | {"object": "chat.completion.chunk", "choices": [choice | {"delta": delta}]}]


def _anthropic_events(message: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        emptied = {
            field: type(block[field])()
            for field in ("text", "thinking", "signature", "input")
            if field in block
        }
        yield {"type": "content_block_start", "index": index, "content_block": block | emptied}
        for delta in _anthropic_deltas(block):
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message.get("stop_reason")}
    yield {"type": "message_delta", "delta": ending, "usage": message.get("usage") or {}}
    yield {"type": "message_stop"}


def _anthropic_deltas(block: Json) -> Iterator[Json]:
    for citation in block.get("citations") or ():
        yield {"type": "citations_delta", "citation": citation}
    for field in ("text", "thinking", "signature"):
        if block.get(field):
            yield {"type": f"{field}_delta", field: block[field]}
    if "input" in block:
        yield {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
