"""The Gemini API's streamGenerateContent."""

import json
from collections.abc import Iterable, Mapping, Sequence

from aiohttp import web

from tests.fake_provider.checks import is_json_object
from tests.fake_provider.dialect import Dialect, Json, Refusal, event, text_of
from tests.fake_provider.exchange import ChatRequest, Reply
from tests.fake_provider.gemini_rules import check_request, declarations_in, field, fields_in

FINISH_REASONS = {"stop": "STOP", "length": "MAX_TOKENS", "content_filter": "SAFETY"}
STATUS_NAMES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}


class Gemini(Dialect):
    name = "gemini"

    def check_key(self, http: web.Request, key: str) -> None:
        if http.headers.get("x-goog-api-key", http.query.get("key")) != key:
            # Gemini answers a wrong key with 400, not 401.
            raise Refusal(400, "API key not valid. Please pass a valid API key.")

    def read(self, request: ChatRequest) -> None:
        body = request.body
        if instruction := field(body, "systemInstruction"):
            request.messages.append(("system", text_of(instruction["parts"])))
        for content in body.get("contents", []):
            responses = [each["response"] for each in fields_in(content, "functionResponse")]
            if (text := text_of(content.get("parts"))) or not (
                responses or fields_in(content, "functionCall")
            ):
                request.messages.append(("assistant" if content.get("role") == "model" else "user", text))
            request.tool_results += [each.get("content", json.dumps(each)) for each in responses]
            request.media += [field(each, "mimeType") for each in fields_in(content, "inlineData")]
        request.tools = [declaration["name"] for declaration in declarations_in(body)]
        settings = field(body, "generationConfig") or {}
        request.temperature, request.max_tokens = (
            settings.get("temperature"),
            field(settings, "maxOutputTokens"),
        )

    def check(self, request: ChatRequest) -> None:
        if request.model.startswith("missing"):
            raise Refusal(404, f"models/{request.model} is not found for API version v1beta.")
        check_request(request.body, self.issued)

    def error(self, refusal: Refusal) -> Json:
        status_name = STATUS_NAMES.get(refusal.status, "INTERNAL")
        error: Json = {"code": refusal.status, "message": refusal.message, "status": status_name}
        if refusal.retry_after is not None:
            retry_info = "type.googleapis.com/google.rpc.RetryInfo"
            error["details"] = [{"@type": retry_info, "retryDelay": f"{refusal.retry_after}s"}]
        return {"error": error}

    def error_headers(self, refusal: Refusal) -> dict[str, str]:
        return {}

    def listing(self, models: Sequence[str], query: Mapping[str, str]) -> Json:
        start = int(query.get("pageToken", 0))
        page = [
            {
                "name": f"models/{model}",
                "supportedGenerationMethods": ["embedContent" if "embed" in model else "generateContent"],
            }
            for model in models[start : start + 1]
        ]
        return {"models": page} | ({"nextPageToken": str(start + 1)} if start + 1 < len(models) else {})

    def chunks(self, request: ChatRequest, reply: Reply) -> Iterable[str]:
        for part_type, text in reply.chunks:
            part = {"text": text} if part_type == "text" else {"text": text, "thought": True}
            yield event({"candidates": [_candidate(part)], "modelVersion": request.model})
        for data in reply.encoded_images:
            drawn = {"inlineData": {"mimeType": "image/png", "data": data}, "thoughtSignature": self.sign()}
            yield event({"candidates": [_candidate(drawn)], "modelVersion": request.model})
        for index, call in enumerate([] if _is_malformed(reply) else reply.calls):
            function = {"name": call.name, "args": json.loads(call.json or "{}")}
            called: Json = {"functionCall": function | ({"id": call.id} if call.id else {})}
            # Of parallel calls, only the first is signed.
            called |= {} if index else {"thoughtSignature": self.sign()}
            yield event({"candidates": [_candidate(called)], "modelVersion": request.model})

    def closing(self, request: ChatRequest, reply: Reply) -> str:
        signed = {"thoughtSignature": self.sign()} if reply.reasoning and not reply.calls else {}
        reason = "MALFORMED_FUNCTION_CALL" if _is_malformed(reply) else FINISH_REASONS[reply.finish]
        candidate = _candidate({"text": "", **signed}) | {"finishReason": reply.reason or reason}
        if reply.annotations:
            found = [{"web": {"uri": url, "title": title}} for url, title in reply.annotations]
            candidate["groundingMetadata"] = {"groundingChunks": found}
        usage = {
            "promptTokenCount": request.input_tokens,
            "cachedContentTokenCount": reply.cached_tokens,
            "candidatesTokenCount": reply.output_tokens,
            "totalTokenCount": request.input_tokens + reply.output_tokens,
        }
        last = {"candidates": [candidate], "modelVersion": request.model}
        return event(last | ({"usageMetadata": usage} if reply.reports_usage else {}))

    def error_event(self, message: str, status: int = 500) -> str:
        return event(self.error(Refusal(status, message)))


def _is_malformed(reply: Reply) -> bool:
    return not all(is_json_object(call.json or "{}") for call in reply.calls)


def _candidate(part: Mapping[str, object]) -> Json:
    return {"content": {"role": "model", "parts": [part]}, "index": 0}
