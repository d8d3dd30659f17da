"""Anthropic's messages API."""

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, groupby

from aiohttp import web

from tests.fake_provider.anthropic_rules import (
    blocks_in,
    check_binding,
    check_request,
    hides_thinking,
    prefix_of,
)
from tests.fake_provider.dialect import Dialect, Json, Refusal, event, text_of
from tests.fake_provider.exchange import ChatRequest, Reply

STOP_REASONS = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


class Anthropic(Dialect):
    name = "anthropic"
    keep_alive = event({"type": "ping"}, "ping")

    def __init__(self) -> None:
        super().__init__()
        self._calls_after_thinking: set[str] = set()
        self._prefixes: dict[str, list[object]] = {}

    def check_key(self, http: web.Request, key: str) -> None:
        if http.headers.get("x-api-key") != key:
            raise Refusal(401, "invalid x-api-key")

    def read(self, request: ChatRequest) -> None:
        body = request.body
        if body.get("system"):
            request.messages.append(("system", text_of(body["system"])))
        for message in body.get("messages", []):
            if (text := text_of(message["content"])) or not blocks_in(message, "tool_use", "tool_result"):
                request.messages.append((message["role"], text))
            request.tool_results += [
                text_of(each.get("content")) for each in blocks_in(message, "tool_result")
            ]
            request.media += [
                each["source"].get("media_type") for each in blocks_in(message, "image", "document")
            ]
        request.tools = [tool["name"] for tool in body.get("tools", [])]
        request.temperature, request.max_tokens = body.get("temperature"), body.get("max_tokens")

    def check(self, request: ChatRequest) -> None:
        if request.model.startswith("missing"):
            raise Refusal(404, f"model: {request.model}")
        check_request(request.body, self.issued, self._calls_after_thinking)
        check_binding(request.body, self._prefixes)

    def error(self, refusal: Refusal) -> Json:
        error_type = ERROR_TYPES.get(refusal.status, "api_error")
        return {"type": "error", "error": {"type": error_type, "message": refusal.message}}

    def listing(self, models: Sequence[str], query: Mapping[str, str]) -> Json:
        start = models.index(query["after_id"]) + 1 if "after_id" in query else 0
        page = models[start : start + 1]
        return {
            "data": [{"type": "model", "id": model} for model in page],
            "has_more": start + 1 < len(models),
            "last_id": page[-1] if page else None,
        }

    def opening(self, request: ChatRequest, reply: Reply) -> str:
        usage = {
            "input_tokens": request.input_tokens - reply.cached_tokens - reply.cache_write_tokens,
            "cache_read_input_tokens": reply.cached_tokens,
            "cache_creation_input_tokens": reply.cache_write_tokens,
            "output_tokens": 1,
        }
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request.model}
        return _event("message_start", message={**message, "content": [], "usage": usage})

    def chunks(self, request: ChatRequest, reply: Reply) -> Iterable[str]:
        indexes = count()
        if hides_thinking(request.body) and reply.reasoning:
            reply = replace(reply, reasoning=[""])
        unseen = "".join(self._unseen_thinking(request, reply, indexes))
        thinks = bool(unseen or reply.reasoning)
        for events in self._visible_blocks(request, reply, indexes, thinks):
            yield unseen + events
            unseen = ""

    def _unseen_thinking(self, request: ChatRequest, reply: Reply, indexes: Iterator[int]) -> Iterable[str]:
        if reply.redacted_reasoning:
            yield from _block(
                next(indexes), {"type": "redacted_thinking", "data": self._sign_for(request, "")}, [[]]
            )
        # With a budget, the real model always thinks before it calls a tool.
        elif reply.calls and not reply.reasoning and "budget_tokens" in request.body.get("thinking", {}):
            yield from _block(
                next(indexes), {"type": "thinking", "thinking": ""}, [[self._signature(request, "")]]
            )

    def _visible_blocks(
        self, request: ChatRequest, reply: Reply, indexes: Iterator[int], thinks: bool
    ) -> Iterable[str]:
        for part_type, chunks in groupby(reply.chunks, key=lambda chunk: chunk[0]):
            name, texts = "text" if part_type == "text" else "thinking", [text for _, text in chunks]
            deltas: list[list[Json]] = [[{"type": f"{name}_delta", name: text}] for text in texts]
            if name == "thinking":
                deltas[-1].append(self._signature(request, "".join(texts)))
            else:
                deltas[0][:0] = [_citation(url, title) for url, title in reply.annotations]
            yield from _block(next(indexes), {"type": name, name: ""}, deltas)
        for call in reply.calls:
            made_up = f"toolu_{secrets.token_hex(12)}"
            if thinks:
                self._calls_after_thinking.add(made_up)
            start = {"type": "tool_use", "id": call.id or made_up, "name": call.name, "input": {}}
            fragments = [{"type": "input_json_delta", "partial_json": each} for each in call.fragments]
            yield from _block(next(indexes), start, [fragments])

    def _signature(self, request: ChatRequest, thinking: str) -> Json:
        return {"type": "signature_delta", "signature": self._sign_for(request, thinking)}

    def _sign_for(self, request: ChatRequest, thinking: str) -> str:
        signature = self.sign(thinking)
        self._prefixes[signature] = prefix_of(request.body, len(request.body["messages"]))
        return signature

    def closing(self, request: ChatRequest, reply: Reply) -> str:
        reason = "tool_use" if reply.calls and reply.finish == "stop" else STOP_REASONS[reply.finish]
        delta, usage = (
            {"stop_reason": reply.reason or reason, "stop_sequence": None},
            {"output_tokens": reply.output_tokens},
        )
        return _event("message_delta", delta=delta, usage=usage) + _event("message_stop")

    def error_event(self, message: str, status: int = 500) -> str:
        return event(self.error(Refusal(status, message)), "error")


def _block(index: int, start: Json, chunks: list[list[Json]]) -> list[str]:
    """The events for each chunk of deltas. The first opens the block, and the last closes it."""
    events = [
        "".join(_event("content_block_delta", index=index, delta=delta) for delta in chunk)
        for chunk in chunks
    ]
    events[0] = _event("content_block_start", index=index, content_block=start) + events[0]
    events[-1] += _event("content_block_stop", index=index)
    return events


def _citation(url: str, title: str) -> Json:
    source = {"url": url, "title": title, "cited_text": "…", "encrypted_index": "AA=="}
    return {"type": "citations_delta", "citation": {"type": "web_search_result_location", **source}}


def _event(name: str, **fields: object) -> str:
    return event({"type": name, **fields}, name)
