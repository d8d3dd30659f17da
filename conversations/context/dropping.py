"""Notices a server that dropped some of a request without saying so."""

from conversations.core.requests import ModelRequest
from conversations.core.tokens import texts_of
from conversations.core.usage import Usage

# A few tokenizers join common words, and a template may trim some.
_LEAST_TOKENS_FOR_A_WORD = 0.7
_FEWEST_WORDS = 200
DROPPED = "so it seems to have dropped some of what was sent"


def notices_of_dropping(request: ModelRequest, usage: Usage) -> list[str]:
    """Words are the measure, since an estimate of tokens can be several times too high."""
    if usage.estimated or not usage.input_tokens:
        return []
    words = sum(len(text.split()) for message in request.messages for text in texts_of(message))
    if words < _FEWEST_WORDS or usage.input_tokens >= words * _LEAST_TOKENS_FOR_A_WORD:
        return []
    return [
        f"The server counted {usage.input_tokens:,} tokens for {words:,} words, {DROPPED}. "
        "An admin can set this model's window in Settings."
    ]
