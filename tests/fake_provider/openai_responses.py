"""OpenAI's Responses API, which its newer models demand for tools together with reasoning."""

import secrets
from collections.abc import Iterable
from dataclasses import replace

from tests.fake_provider.checks import require
from tests.fake_provider.dialect import Json, blocks_of, event
from tests.fake_provider.exchange import ChatRequest, Reply
from tests.fake_provider.openai import OpenAI, url_citations
from tests.fake_provider.openai_rules import check_request

INCOMPLETE_REASONS = {"length": "max_output_tokens", "content_filter": "content_filter"}


class OpenAIResponses(OpenAI):
    def read(self, request: ChatRequest) -> None:
        body, request.body = request.body, _as_chat(request.body)
        super().read(request)
        request.body = body

    def check(self, request: ChatRequest) -> None:
        check_request(replace(request, body=_as_chat(request.body)), self.issued)
        for item in request.body["input"]:
            if item.get("type") == "reasoning":
                require(
                    item.get("encrypted_content") in self.issued, f"Item with id '{item['id']}' not found."
                )

    def opening(self, request: ChatRequest, reply: Reply) -> str:
        return _event("response.created", response=_response(request, "in_progress"))

    def chunks(self, request: ChatRequest, reply: Reply) -> Iterable[str]:
        for part_type, text in reply.chunks:
            name = "output_text" if part_type == "text" else "reasoning_summary_text"
            place = {"item_id": part_type, "output_index": 0, "content_index": 0, "summary_index": 0}
            yield _event(f"response.{name}.delta", delta=text, **place)
        for index, call in enumerate(reply.calls, start=1):
            call_id = call.id or f"call_{secrets.token_hex(12)}"
            item = {"type": "function_call", "id": f"fc_{index}", "call_id": call_id, "name": call.name}
            events = _event("response.output_item.added", output_index=index, item=item | {"arguments": ""})
            for fragment in call.fragments:
                place = {"item_id": item["id"], "output_index": index}
                events += _event("response.function_call_arguments.delta", delta=fragment, **place)
            whole = item | {"arguments": call.json}
            yield events + _event("response.output_item.done", output_index=index, item=whole)

    def whole(self, request: ChatRequest, reply: Reply) -> Json | None:
        if request.body.get("stream"):
            return None
        response = self._ended(request, reply)
        text = {"type": "output_text", "text": "".join(reply.text), "annotations": []}
        message = {"type": "message", "id": "msg_1", "role": "assistant", "status": response["status"]}
        return response | {"output": [*response["output"], message | {"content": [text]}]}

    def _ended(self, request: ChatRequest, reply: Reply) -> Json:
        status = "completed" if reply.finish == "stop" else "incomplete"
        response = _response(request, status)
        if reply.reasoning:
            is_asked = "reasoning.encrypted_content" in request.body.get("include", ())
            sealed = {"encrypted_content": self.sign()} if is_asked else {}
            response["output"] = [{"type": "reasoning", "id": "rs_1", "summary": [], **sealed}]
        if reason := INCOMPLETE_REASONS.get(reply.finish):
            response["incomplete_details"] = {"reason": reason}
        response["usage"] = {
            "input_tokens": request.input_tokens,
            "input_tokens_details": {"cached_tokens": reply.cached_tokens},
            "output_tokens": reply.output_tokens,
            "total_tokens": request.input_tokens + reply.output_tokens,
        }
        return response

    def closing(self, request: ChatRequest, reply: Reply) -> str:
        response = self._ended(request, reply)
        place = {"item_id": "text", "output_index": 0, "content_index": 0, "annotation_index": 0}
        cited = (
            _event(
                "response.output_text.annotation.added", annotation={"type": "url_citation", **each}, **place
            )
            for each in url_citations(reply)
        )
        return "".join(cited) + _event(f"response.{response['status']}", response=response)

    def error_event(self, message: str, status: int = 500) -> str:
        code = "rate_limit_exceeded" if status == 429 else "server_error"
        error = {"type": "server_error", "code": code, "message": message, "param": None}
        return _event("error", error=error, sequence_number=0)


def _as_chat(body: Json) -> Json:
    """The same request in the form of chat completions, whose rules it shares."""
    messages: list[Json] = (
        [{"role": "system", "content": body["instructions"]}] if body.get("instructions") else []
    )
    for item in body["input"]:
        if item.get("type") == "function_call":
            if messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant"})
            function = {"name": item["name"], "arguments": item["arguments"]}
            messages[-1].setdefault("tool_calls", []).append({"id": item["call_id"], "function": function})
        elif item.get("type") == "function_call_output":
            content = _content(item["output"])
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": content})
        elif item.get("type") != "reasoning":
            messages.append({"role": item["role"], "content": _content(item["content"])})
    return {
        "messages": messages,
        "tools": [{"function": tool} for tool in body.get("tools", ())] or (),
        "temperature": body.get("temperature"),
        "max_tokens": body.get("max_output_tokens"),
    }


def _content(content: str | list[Json]) -> list[Json]:
    return [
        {"type": "text", "text": block["text"]}
        if "text" in block
        else {"type": "file", "file": {"file_data": block.get("image_url") or block["file_data"]}}
        for block in blocks_of(content)
    ]


def _response(request: ChatRequest, status: str) -> Json:
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": request.model,
        "status": status,
        "output": [],
    }


def _event(name: str, **fields: object) -> str:
    return event({"type": name, **fields}, name)
