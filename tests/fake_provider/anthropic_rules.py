"""What Anthropic refuses."""

import re
from collections.abc import Collection, Mapping

from tests.fake_provider.checks import TOOL_NAME, check_base64, check_keys, check_schema, require
from tests.fake_provider.dialect import Json, blocks_of

THINKING = ("thinking", "redacted_thinking")
MEDIA_TYPES = {
    "image": ("image/png", "image/jpeg", "image/webp", "image/gif"),
    "document": ("application/pdf",),
}


def check_request(body: Json, issued: Mapping[str, str], calls_after_thinking: Collection[str]) -> None:
    _check_settings(body)
    messages = body.get("messages")
    require(messages, "messages: at least one message is required")
    for index, message in enumerate(messages):
        check_keys(message, ("role", "content"), f"messages.{index}.{{}}: Extra inputs are not permitted")
        require(message["role"] in ("user", "assistant"), f'messages: Unexpected role "{message["role"]}".')
        is_misplaced = message["role"] == "assistant" and blocks_in(message, *MEDIA_TYPES)
        require(not is_misplaced, "'image' blocks are not permitted within assistant turns.")
        for block in blocks_of(message["content"]) or [{"type": "text", "text": ""}]:
            _check_block(block, issued)
    _check_prefill(body)
    _check_calls(body)
    _check_loop_under_way(body, calls_after_thinking)
    blocks = [*blocks_of(body.get("system")), *(b for each in messages for b in blocks_of(each["content"]))]
    marks = sum("cache_control" in block for block in blocks)
    require(marks <= 4, "A maximum of 4 blocks with cache_control may be provided.")
    for tool in body.get("tools", ()):
        require(TOOL_NAME.fullmatch(tool["name"]), "tools.name: String should match pattern")
        check_schema(tool["input_schema"])


def prefix_of(body: Json, length: int) -> list[object]:
    """All that comes before a message, without the cache marks, which may move."""
    contents = [body.get("system"), *(message["content"] for message in body["messages"][:length])]
    unmarked = [[block | {"cache_control": None} for block in blocks_of(content)] for content in contents]
    return [body.get("tools"), unmarked]


def check_binding(body: Json, prefixes: Mapping[str, list[object]]) -> None:
    """From Claude 5.1 on, a signature holds only after the very prefix that it was made for."""
    if not re.match(r"claude-[a-z]+-5-[1-9]\b", body.get("model", "")):
        return
    for index, message in enumerate(body["messages"]):
        for block in blocks_in(message, *THINKING):
            is_same = prefixes.get(block.get("signature") or block["data"]) == prefix_of(body, index)
            require(is_same, "Invalid `signature`. The block is bound to a different conversation.")


def hides_thinking(body: Json) -> bool:
    """Claude 5 thinks unasked, and sends only the signature unless it is asked for a summary."""
    is_asked = body.get("thinking", {}).get("display") == "summarized"
    return bool(re.match(r"claude-[a-z]+-[5-9]", body.get("model", ""))) and not is_asked


def blocks_in(message: Json, *types: str) -> list[Json]:
    return [block for block in blocks_of(message["content"]) if block["type"] in types]


def _check_settings(body: Json) -> None:
    require("max_tokens" in body, "max_tokens: Field required")
    thinking = body.get("thinking", {})
    budget = thinking.get("budget_tokens", 0)
    require(body["max_tokens"] > budget, "`max_tokens` must be greater than `thinking.budget_tokens`.")
    temperature = body.get("temperature", 1)
    require(0 <= temperature <= 1, "temperature: range: 0..1")
    thinks = thinking.get("type") in ("enabled", "adaptive")
    require(temperature == 1 or not thinks, "`temperature` may only be set to 1 when thinking is enabled.")


def _check_prefill(body: Json) -> None:
    last = body["messages"][-1]
    if last["role"] != "assistant":
        return
    is_recent = re.match(r"claude-[a-z]+-(4-[6-9]|[5-9])", body.get("model", ""))
    require(not is_recent, "This model does not support assistant message prefill.")
    thinks = body.get("thinking", {}).get("type") == "enabled"
    require(not thinks, "When `thinking` is enabled, a final `assistant` message must start with thinking.")
    text = blocks_of(last["content"])[-1].get("text", "")
    require(text == text.rstrip(), "messages: final assistant content cannot end with trailing whitespace")


def _check_block(block: Json, issued: Mapping[str, str]) -> None:
    if block["type"] == "text":
        require(block["text"].strip(), "messages: text content blocks must be non-empty")
    elif block["type"] in THINKING:
        signed = issued.get(block.get("signature") or block.get("data", ""))
        require(signed == block.get("thinking", ""), "Invalid `signature` in `thinking` block")
    elif block["type"] == "tool_use":
        require(re.fullmatch(r"[a-zA-Z0-9_-]+", block["id"]), "tool_use.id: String should match pattern")
        require(block["name"], "tool_use.name: String should have at least 1 character")
        require(isinstance(block["input"], dict), "tool_use.input: Input should be a valid dictionary")
    elif block["type"] != "tool_result":
        source = block.get("source", {})
        require(source.get("media_type") in MEDIA_TYPES.get(block["type"], ()), "Unsupported media_type")
        require(block["type"] != "image" or len(source["data"]) <= 5 * 2**20, "image exceeds 5 MB maximum")
        check_base64(source["data"])


def _check_calls(body: Json) -> None:
    unanswered = "`tool_use` ids were found without `tool_result` blocks immediately after"
    seen: list[str] = []
    waiting: list[str] = []
    for message in body["messages"]:
        answered = [block["tool_use_id"] for block in blocks_in(message, "tool_result")]
        require(set(answered) <= set(waiting), "unexpected `tool_use_id` found in `tool_result` blocks")
        leading = blocks_of(message["content"])[: len(waiting)]
        require(sorted(block.get("tool_use_id", "") for block in leading) == sorted(waiting), unanswered)
        waiting = [block["id"] for block in blocks_in(message, "tool_use")]
        seen += waiting
    require(not waiting, unanswered)
    require(len(seen) == len(set(seen)), "`tool_use` ids must be unique")
    require(body.get("tools") or not seen, "Requests with `tool_use` blocks must define `tools`.")


def _check_loop_under_way(body: Json, calls_after_thinking: Collection[str]) -> None:
    loop: list[Json] = []
    for message in body["messages"]:
        if message["role"] == "assistant":
            loop.append(message)
        elif not blocks_in(message, "tool_result"):
            loop = []
    for position, message in enumerate(loop):
        opens_with_budget = position == 0 and body.get("thinking", {}).get("type") == "enabled"
        thought = any(block["id"] in calls_after_thinking for block in blocks_in(message, "tool_use"))
        if opens_with_budget or thought:
            first = blocks_of(message["content"])[0]["type"]
            require(first in THINKING, f"Expected `thinking` or `redacted_thinking`, but found `{first}`.")
