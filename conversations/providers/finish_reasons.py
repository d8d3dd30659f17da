"""What providers' finish reasons mean. One that is not listed here is taken for a failure."""

from conversations.core.events import FinishReason

_WORDS: dict[FinishReason, str] = {
    "stop": "stop end_turn stop_sequence eos eos_token end complete completed finished normal"
    " tool_calls tool_call tool_use function_call",
    # Continue carries on after each of these.
    "length": "length max_tokens max_output_tokens max_length token_limit model_length"
    " model_context_window_exceeded pause_turn compaction continuation",
    "content_filter": "content_filter content_filtered refusal safety sensitive recitation language blocklist"
    " prohibited_content spii image_safety image_prohibited_content image_recitation escalation"
    " guardrail_intervened error_toxic",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}

NO_REASON = ("null", "none", "finish_reason_unspecified")
FAILED_CALLS = (
    "malformed_function_call",
    "unexpected_tool_call",
    "too_many_tool_calls",
    "malformed_tool_use",
)


def meaning_of(given: str) -> FinishReason | None:
    return _MEANINGS.get(given.lower())
