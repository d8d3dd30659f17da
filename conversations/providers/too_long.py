"""The numbers in a provider's refusal of a request as too long."""

import re
from typing import NamedTuple

from conversations.core.errors import ProviderError

_NUMBER = r"(\d[\d,]{0,10}\d)"
_WINDOW = re.compile(
    "|".join(
        (
            rf"context size \({_NUMBER}",  # llama.cpp
            rf"context (?:length|window) (?:is|of)(?: only)? {_NUMBER}",  # OpenAI, vLLM, LM Studio
            rf"configured limit of {_NUMBER}",  # OpenAI
            rf"> {_NUMBER}",  # Anthropic
            rf"tokens allowed \({_NUMBER}",  # Gemini
            rf"{_NUMBER} maximum context",  # Mistral
        )
    ),
    re.I,
)
_INPUT = re.compile(
    "|".join(
        (
            rf"request \({_NUMBER} tokens",
            rf"{_NUMBER} (?:in the messages|in your prompt|of text input|input tokens)",
            rf"(?:resulted in|too long:|prompt contains) {_NUMBER} tokens",
            rf"token count \({_NUMBER}",
            rf"{_NUMBER} \+ \d+ >",
        )
    ),
    re.I,
)


class Stated(NamedTuple):
    window: int | None
    input_tokens: int | None


def stated_in(refusal: ProviderError) -> Stated:
    found = (pattern.search(str(refusal)) for pattern in (_WINDOW, _INPUT))
    return Stated(*(int(each[each.lastindex or 0].replace(",", "")) if each else None for each in found))
