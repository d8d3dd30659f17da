"""OpenAI's chat completions. A model id with a slash in it signs its reasoning, as on OpenRouter."""

import secrets
from collections.abc import Iterable, Mapping, Sequence

from aiohttp import web

from tests.fake_provider.dialect import Dialect, Json, Refusal, blocks_of, event, text_of
from tests.fake_provider.exchange import ChatRequest, Reply
from tests.fake_provider.openai_rules import (
    check_chat_settings,
    check_request,
    media_of,
    signs_calls,
    signs_reasoning,
)


class OpenAI(Dialect):
    name = "openai"

    def check_key(self, http: web.Request, key: str) -> None:
        given = http.headers.get("Authorization", "").removeprefix("Bearer ")
        if given != key:
            # Some servers repeat the whole key, so a client has to scrub it.
            raise Refusal(401, f"Incorrect API key provided: {given}.", "invalid_api_key")

    def read(self, request: ChatRequest) -> None:
        body = request.body
        for message in body.get("messages", []):
            role, text = message["role"].replace("developer", "system"), text_of(message.get("content"))
            if role == "tool":
                request.tool_results.append(text)
            elif text or not message.get("tool_calls"):
                request.messages.append((role, text))
            request.media += [
                media[0] for block in blocks_of(message.get("content")) if (media := media_of(block))
            ]
        request.tools = [tool["function"]["name"] for tool in body.get("tools", [])]
        request.temperature = body.get("temperature")
        request.max_tokens = body.get("max_completion_tokens", body.get("max_tokens"))

    def check(self, request: ChatRequest) -> None:
        if request.model.startswith("missing"):
            problem = f"The model `{request.model}` does not exist or you do not have access to it."
            raise Refusal(404, problem, "model_not_found")
        check_chat_settings(request)
        check_request(request, self.issued)

    def error(self, refusal: Refusal) -> Json:
        error_type = "server_error" if refusal.status >= 500 else "invalid_request_error"
        return {
            "error": {"message": refusal.message, "type": error_type, "param": None, "code": refusal.code}
        }

    def listing(self, models: Sequence[str], query: Mapping[str, str]) -> Json:
        return {"object": "list", "data": [{"id": model, "object": "model"} for model in models]}

    def opening(self, request: ChatRequest, reply: Reply) -> str:
        # Mistral and some builds of llama.cpp say a prefilled start again, where others only carry it on.
        role, text = request.messages[-1] if request.messages else ("", "")
        is_prefilled = role == "assistant" and request.body["messages"][-1]["role"] == role
        carries_on = request.body.get("continue_final_message") or request.model.startswith("anthropic/")
        return _delta(request, {"role": "assistant", "content": text * (is_prefilled and not carries_on)})

    def chunks(self, request: ChatRequest, reply: Reply) -> Iterable[str]:
        thoughts = [text for part_type, text in reply.chunks if part_type == "reasoning"]
        for number, (part_type, text) in enumerate(reply.chunks, start=1):
            delta: Json = {"content" if part_type == "text" else "reasoning": text}
            if part_type == "reasoning" and signs_reasoning(request):
                signed = {"signature": self.sign("".join(thoughts))} if number == len(thoughts) else {}
                delta["reasoning_details"] = [{"type": "reasoning.text", "index": 0, "text": text, **signed}]
            # Perplexity repeats its list in every chunk.
            sources = {"citations": list(reply.citations)} if reply.citations else {}
            yield _delta(request, delta, **sources)
        for data in reply.encoded_images:
            image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}}
            yield _delta(request, {"images": [image]})
        for index, call in enumerate(reply.calls):
            call_id = f"call_{secrets.token_hex(12)}" if call.id is None else call.id
            fragments = [
                {"id": call_id, "type": "function", "function": {"name": call.name, "arguments": ""}},
                *({"function": {"arguments": fragment}} for fragment in call.fragments),
            ]
            if signs_calls(request) and not index:
                fragments[0]["extra_content"] = {"google": {"thought_signature": self.sign()}}
            yield "".join(_delta(request, {"tool_calls": [{"index": index, **each}]}) for each in fragments)

    def closing(self, request: ChatRequest, reply: Reply) -> str:
        cited = [{"type": "url_citation", "url_citation": each} for each in url_citations(reply)]
        events = _delta(request, {"annotations": cited}) if cited else ""
        usual = "tool_calls" if reply.calls and reply.finish == "stop" else reply.finish
        events += _delta(request, {}, reply.reason or usual)
        if reply.reports_usage and request.body.get("stream_options", {}).get("include_usage"):
            usage = {
                "prompt_tokens": request.input_tokens,
                "completion_tokens": reply.output_tokens,
                "total_tokens": request.input_tokens + reply.output_tokens,
                "prompt_tokens_details": {
                    "cached_tokens": reply.cached_tokens,
                    "cache_write_tokens": reply.cache_write_tokens,
                },
            }
            events += _chunk(request, choices=[], usage=usage | dict(reply.usage))
        return events + "data: [DONE]\n\n"

    def error_event(self, message: str, status: int = 500) -> str:
        """OpenRouter gives the status as the code."""
        return event({"error": self.error(Refusal(status, message))["error"] | {"code": status}})


def url_citations(reply: Reply) -> list[Json]:
    span = {"start_index": 0, "end_index": len("".join(reply.text))}
    return [{"url": url, "title": title, **span} for url, title in reply.annotations]


def _delta(request: ChatRequest, delta: Json, finish_reason: str | None = None, **fields: object) -> str:
    return _chunk(request, choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}], **fields)


def _chunk(request: ChatRequest, **fields: object) -> str:
    return event(
        {
            "id": "chatcmpl-1",
            "object": "chat.completion.chunk",
            "created": 1,
            "model": request.model,
            **fields,
        }
    )
