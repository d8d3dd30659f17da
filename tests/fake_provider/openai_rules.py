"""What OpenAI refuses, with the strictness of a local server's chat template added."""

import re
from collections.abc import Collection
from itertools import takewhile

from tests.fake_provider.checks import (
    TOOL_NAME,
    check_base64,
    check_keys,
    check_schema,
    is_json_object,
    require,
)
from tests.fake_provider.dialect import Json, Refusal, blocks_of
from tests.fake_provider.exchange import ChatRequest

MESSAGE_KEYS = {"assistant": {"tool_calls"}, "tool": {"tool_call_id"}}
MEDIA_TYPES = {
    *("image/png", "image/jpeg", "image/webp", "image/gif"),
    *("application/pdf", "audio/wav", "audio/mpeg"),
}
MAY_FOLLOW = {
    "user": (None, "assistant"),
    "assistant": ("user", "tool"),
    "tool": ("assistant", "tool"),
}


def media_of(block: Json) -> tuple[str, str] | None:
    """The media type and the base64 data."""
    if audio := block.get("input_audio"):
        return {"wav": "audio/wav", "mp3": "audio/mpeg"}.get(audio["format"], ""), audio["data"]
    url = block.get("image_url", {}).get("url") or block.get("file", {}).get("file_data")
    return url.removeprefix("data:").partition(";base64,")[::2] if url else None


def check_request(request: ChatRequest, issued: Collection[str]) -> None:
    messages = request.body.get("messages")
    require(messages, "Invalid 'messages': empty array.")
    for index, message in enumerate(messages):
        known = {"role", "content", "name", *MESSAGE_KEYS.get(message["role"], ())}
        known |= {"reasoning_details"} if signs_reasoning(request) else set()
        known |= {"reasoning_content"} if "deepseek" in request.model else set()
        known |= {"prefix"} if re.search("mistral|deepseek", request.model) else set()
        check_keys(message, known, f"Unknown parameter: 'messages[{index}].{{}}'.")
        _check_content(message, index, takes_marks=request.model.startswith("anthropic/"))
        for detail in message.get("reasoning_details", ()):
            require(detail.get("signature") in issued, "Invalid signature in reasoning_details.")
        if "deepseek" in request.model and message.get("tool_calls"):
            require(message.get("reasoning_content"), "The reasoning_content must be passed back.")
    _check_prefill(request)
    _check_calls(messages, ("extra_content",) if signs_calls(request) else ())
    if signs_calls(request):
        _check_call_signatures(messages, issued)
    _check_roles([message["role"].replace("developer", "system") for message in messages])
    require(request.body.get("tools") != [], "Invalid 'tools': empty array.")
    for tool in request.body.get("tools", ()):
        require(TOOL_NAME.fullmatch(tool["function"]["name"]), "Invalid 'tools[].function.name'.")
        check_schema(tool["function"]["parameters"])


def check_chat_settings(request: ChatRequest) -> None:
    """What chat completions refuses, and the Responses API does not."""
    model, body = request.model, request.body
    if re.match(r"(gpt-|o\d).*(codex|-pro)", model):
        raise Refusal(404, "This model is only supported in v1/responses and not in v1/chat/completions.")
    # From GPT-5.6 on, they reason with no effort set.
    reasons = re.match(
        r"gpt-(5\.[4-9]|[6-9])" if body.get("reasoning_effort") else r"gpt-(5\.[6-9]|[6-9])", model
    )
    problem = "Function tools with reasoning_effort are not supported. Please use /v1/responses instead."
    require(not (reasons and body.get("tools")), problem)
    problem = "Unsupported parameter: 'max_tokens' is not supported with this model."
    is_refused = "max_tokens" in body and re.match(r"o\d|gpt-[5-9]", model)
    require(not is_refused, f"{problem} Use 'max_completion_tokens' instead.")
    if model == "mistral-large-2411" and "stream_options" in body:
        raise Refusal(422, "body.stream_options.include_usage: Extra inputs are not permitted")


def signs_calls(request: ChatRequest) -> bool:
    """Gemini's compatible endpoint does."""
    return request.model.startswith("gemini-3")


def _check_call_signatures(messages: list[Json], issued: Collection[str]) -> None:
    for message in takewhile(lambda each: each["role"] != "user", reversed(messages)):
        for first in message.get("tool_calls", ())[:1]:
            signature = first.get("extra_content", {}).get("google", {}).get("thought_signature")
            require(signature in issued, "Function call is missing a thought_signature.")


def signs_reasoning(request: ChatRequest) -> bool:
    """OpenRouter does, and its ids name the model's maker."""
    return "/" in request.model


def _check_content(message: Json, index: int, takes_marks: bool) -> None:
    blocks = blocks_of(message.get("content"))
    empty = f"Invalid 'messages[{index}].content': it must not be empty."
    require(blocks or message.get("tool_calls"), empty)
    for block in blocks:
        known = ("type", block["type"], *(["cache_control"] if takes_marks else []))
        check_keys(block, known, f"Unknown parameter: 'messages[{index}].content.{{}}'.")
        if media := media_of(block):
            require(message["role"] == "user", "Media is only allowed in messages with role 'user'.")
            require(media[0] in MEDIA_TYPES, f"Unsupported MIME type '{media[0]}'.")
            check_base64(media[1])
        else:
            require(block.get("text") or message.get("tool_calls"), empty)


def _check_calls(messages: list[Json], own_keys: tuple[str, ...]) -> None:
    unanswered = "An assistant message with 'tool_calls' must be followed by tool messages for each id."
    waiting: list[str] = []
    for message in messages:
        if message["role"] == "tool":
            orphan = "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'."
            require(message.get("tool_call_id") in waiting, orphan)
            waiting.remove(message["tool_call_id"])
            continue
        require(not waiting, unanswered)
        for call in message.get("tool_calls", ()):
            check_keys(call, ("id", "type", "function", *own_keys), "Unknown parameter: 'tool_calls.{}'.")
            require(0 < len(call["id"]) <= 40, "Invalid 'tool_calls.id': the maximum length is 40.")
            require(call["id"] not in waiting, "Duplicate value for 'tool_call_id'.")
            require(TOOL_NAME.fullmatch(call["function"]["name"]), "Invalid 'tool_calls.function.name'.")
            require(is_json_object(call["function"]["arguments"]), "Arguments must be a JSON object.")
            waiting.append(call["id"])
    require(not waiting, unanswered)


def _check_prefill(request: ChatRequest) -> None:
    """The model's id says whose server it is."""
    body, last = request.body, request.body["messages"][-1]
    both = body.get("continue_final_message") and body.get("add_generation_prompt", True)
    require(not both, "Cannot set both `continue_final_message` and `add_generation_prompt` to True.")
    if last["role"] == "assistant":
        is_marked = last.get("prefix") or "mistral" not in request.model
        require(is_marked, "Expected last role User or Tool (or Assistant with prefix True) for serving")
        thinks = "thinking" in request.model
        require(not thinks, "Assistant response prefill is incompatible with enable_thinking.")


def _check_roles(roles: list[str]) -> None:
    require("system" not in roles[1:], "System message must be at the beginning.")
    spoken = [role for role in roles if role != "system"]
    alternate = all(
        before in MAY_FOLLOW.get(role, ()) for before, role in zip([None, *spoken], spoken, strict=False)
    )
    require(spoken and alternate, "Conversation roles must alternate user/assistant/user/assistant/...")
