"""Which models go on from a last message that is the assistant's, and how each is asked to."""

import re
from typing import Any

from conversations.core.errors import FailureKind, ProviderError
from conversations.core.requests import ModelRequest, Prefill
from conversations.providers.catalogue import Facts

# LiteLLM's list supposes that a Claude it does not know takes one, but none has since 4.5.
_CLAUDE_BEFORE_4_6 = re.compile(r"claude-(3|[a-z]+-4([-.][015](?!\d)|[-@]\d{8}|$))")
_WITH_CLAUDE = ("anthropic", "bedrock", "vertex_ai", "azure_ai", "openrouter")
_ABOUT_A_PREFILL = re.compile(r"prefill|prefix|final message|last (role|message)", re.I)


def takes_prefill(provider: str, name: str) -> bool:
    """Its server's listing, or an admin, can name more. Most others would silently answer afresh."""
    if provider in _WITH_CLAUDE:
        return bool(_CLAUDE_BEFORE_4_6.search(name))
    return provider in ("hosted_vllm", "mistral")


def prefill_of(provider: str, name: str, dialect: str, facts: Facts) -> Prefill:
    if not facts.get("takes_prefill"):
        return ""
    if dialect == "anthropic" or "claude" in name:
        return "trimmed"
    server = facts.get("listed_under") or facts.get("server") or provider
    if server in ("vllm", "hosted_vllm"):
        return "continue_final_message"
    return "prefix" if server in ("mistral", "deepseek") else "message"


def may_repeat(provider: str, name: str, prefill: Prefill) -> bool:
    """llama.cpp and Mistral send the prefill back, and so may any server that we do not know."""
    is_known_not_to = "claude" in name or provider in ("ollama", "ollama_chat")
    return prefill not in ("", "continue_final_message") and not is_known_not_to


def fields_for(request: ModelRequest) -> dict[str, Any]:
    """What vLLM needs in the body."""
    if request.is_prefilled and request.capabilities:
        is_asked_for = request.capabilities.prefill == "continue_final_message"
        return {"continue_final_message": True, "add_generation_prompt": False} if is_asked_for else {}
    return {}


def may_be_refusal(error: ProviderError) -> bool:
    """Each server words it differently, and older ones answer 500. Asking again costs nothing."""
    return error.kind == FailureKind.REFUSED or bool(_ABOUT_A_PREFILL.search(str(error)))
