"""Ollama's own chat API. tests/real_models holds the same beliefs against the real server."""

import base64
import json
import secrets
from collections.abc import Iterable, Mapping, Sequence

from aiohttp import web

from tests.fake_provider.dialect import Dialect, Json, Refusal
from tests.fake_provider.exchange import ChatRequest, Reply

DEFAULT_WINDOW = 4096
_MEDIA_TYPES = {b"\x89PN": "image/png", b"\xff\xd8\xff": "image/jpeg", b"RIF": "image/webp"}


class Ollama(Dialect):
    name = "ollama"

    def check_key(self, http: web.Request, key: str) -> None:
        """It has no keys, but its cloud and the proxies in front of it do."""
        if http.headers.get("Authorization") != f"Bearer {key}":
            raise Refusal(401, "unauthorized")

    def read(self, request: ChatRequest) -> None:
        body, options = request.body, request.body.get("options", {})
        for message in body["messages"]:
            if message["role"] == "tool":
                request.tool_results.append(message["content"])
            elif message["content"] or not message.get("tool_calls"):
                request.messages.append((message["role"], message["content"]))
            request.media += [_MEDIA_TYPES[base64.b64decode(each)[:3]] for each in message.get("images", [])]
        request.tools = [tool["function"]["name"] for tool in body.get("tools", [])]
        request.temperature, request.max_tokens = options.get("temperature"), options.get("num_predict")
        while body.get("truncate", True) and _is_too_long(request) and len(request.messages) > 1:
            del request.messages[0]

    def check(self, request: ChatRequest) -> None:
        if request.model.startswith("missing"):
            raise Refusal(404, f"model '{request.model}' not found")
        for message in request.body["messages"]:
            arguments = [call["function"]["arguments"] for call in message.get("tool_calls", [])]
            if not isinstance(message["content"], str) or not all(isinstance(x, dict) for x in arguments):
                raise Refusal(400, "json: cannot unmarshal into Go struct field ChatRequest.messages")
        if _is_too_long(request):
            raise Refusal(400, "the input length exceeds the context length")

    def error(self, refusal: Refusal) -> Json:
        return {"error": refusal.message}

    def listing(self, models: Sequence[str], query: Mapping[str, str]) -> Json:
        return {"models": [{"name": model, "model": model} for model in models]}

    def chunks(self, request: ChatRequest, reply: Reply) -> Iterable[str]:
        for part_type, text in reply.chunks:
            yield _line(request, {"content" if part_type == "text" else "thinking": text})
        for index, call in enumerate(reply.calls):
            try:
                function = {"index": index, "name": call.name, "arguments": json.loads(call.json or "{}")}
            except ValueError:
                continue
            call_id = f"call_{secrets.token_hex(4)}"
            yield _line(request, {"tool_calls": [{"id": call_id, "function": function}]})

    def closing(self, request: ChatRequest, reply: Reply) -> str:
        # The token that ends a reply is counted.
        counts = {"prompt_eval_count": request.input_tokens, "eval_count": reply.output_tokens + 1}
        reason = "length" if reply.finish == "length" else "stop"
        return _line(request, {}, done=True, done_reason=reason, **counts)

    def error_event(self, message: str, status: int = 500) -> str:
        return json.dumps({"error": message}) + "\n"


def _is_too_long(request: ChatRequest) -> bool:
    return request.input_tokens > request.body.get("options", {}).get("num_ctx", DEFAULT_WINDOW)


def _line(request: ChatRequest, message: Json, **fields: object) -> str:
    chunk = {"model": request.model, "message": {"role": "assistant", "content": "", **message}}
    return json.dumps(chunk | {"done": False} | fields) + "\n"
