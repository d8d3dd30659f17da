"""What each model takes, and the settings that are valid for it. Nothing here imports LiteLLM."""

import re
from typing import Any, Literal

from conversations.core.requests import Capabilities, Sampling
from conversations.providers.catalogue import Facts, listed_facts, listed_name
from conversations.providers.facts import CUSTOM_SERVERS, facts_of
from conversations.providers.kinds import is_starter
from conversations.providers.media_types import media_types_of
from conversations.providers.prefill import may_repeat, prefill_of

# Anthropic demands a limit, and LiteLLM's guess for a model it doesn't know can be too high.
ANTHROPIC_MAX_TOKENS = 16_000
BUILTIN_MAX_TOKENS = 1024
STARTER_WINDOW = 8192
# What LiteLLM turns each effort into, for the Claude models that take a budget.
THINKING_BUDGETS = {"low": 1024, "medium": 2048, "high": 4096}

_MAKERS = ("openai", "anthropic", "gemini")
_CLOUDS = ("bedrock", "vertex_ai", "azure_ai")
_OPENAI_REASONER = re.compile(r"(^|[/:])(o\d|gpt-[5-9])|chat-latest")
_GEMINI_WITHOUT_THINKING = re.compile(r"gemma-|gemini-([12]|exp|pro$|flash$)|\d+$")
_ECHOING_REASONING = re.compile(r"deepseek|kimi|mimo", re.I)
_CLAUDE_BEFORE_5_1 = re.compile(r"claude-([23]|[a-z]+-(4|5(?![-.]\d\d?\b)))")
_CLAUDE_THINKING_UNASKED = re.compile(r"claude-([a-z]+-[5-9](?!\d)|fable|mythos)")
_SHORT_CALL_IDS = re.compile(r"(mi[sx]|magis|minis|codes|devs|pix)tral", re.I)


def capabilities_of(
    connection_name: str, kind: str, model_id: str, facts: Facts | None = None
) -> Capabilities:
    """Without `facts`, by LiteLLM's list alone."""
    facts = facts_of(kind, model_id) if facts is None else facts
    if kind == "local":
        return _of_builtin(connection_name, model_id)
    provider, name = listed_name(kind, model_id)
    dialect, is_ollama = _dialect_of(provider, name), provider in ("ollama", "ollama_chat")
    # Only Anthropic takes the signatures of one of its models back for another.
    origin = f"{kind}:{connection_name}" + ("" if kind == "anthropic" else f"/{model_id}")
    prefill = prefill_of(provider, name, dialect, facts)
    return Capabilities(
        dialect=dialect,
        origin=origin,
        media_types=media_types_of(dialect, facts, facts.get("supports_vision", provider in _MAKERS)),
        tools=facts.get("supports_function_calling", True),
        temperature=_takes_temperature(provider, name, facts),
        reasoning_effort=_takes_effort(provider, name, facts),
        window=_size(facts, "max_input_tokens"),
        max_output=_size(facts, "max_output_tokens"),
        default_max_tokens=ANTHROPIC_MAX_TOKENS if dialect == "anthropic" else None,
        thinking_budget=dialect == "anthropic" and not facts.get("supports_adaptive_thinking"),
        echoes_reasoning=is_ollama
        or (provider in (*CUSTOM_SERVERS, "deepseek", "moonshot") and bool(_ECHOING_REASONING.search(name))),
        marks_cache=provider == "openrouter" and "claude" in name,
        thinks_unasked=dialect == "anthropic" and bool(_CLAUDE_THINKING_UNASKED.search(name)),
        sets_window=is_ollama,
        binds_reasoning="claude" in name and not _CLAUDE_BEFORE_5_1.search(name),
        short_call_ids=bool(_SHORT_CALL_IDS.search(model_id)),
        prefill=prefill,
        repeats_prefill=may_repeat(provider, name, prefill),
    )


def is_openai_reasoner(model_id: str) -> bool:
    return bool(
        _OPENAI_REASONER.search(model_id) or listed_facts("openai", model_id).get("supports_reasoning")
    )


def settings_for(capabilities: Capabilities, wanted: Sampling) -> tuple[dict[str, Any], list[str]]:
    """The settings to send, and notices of where they differ from those wanted."""
    notices: list[str] = []
    effort = wanted.reasoning_effort
    if effort and not capabilities.reasoning_effort:
        effort = None
        notices.append("Reasoning effort was left out: this model does not take it.")
    budget = THINKING_BUDGETS[effort] if effort and capabilities.thinking_budget else 0
    settings = {
        "temperature": _temperature(capabilities, wanted.temperature, bool(effort), notices),
        "max_tokens": _max_tokens(capabilities, wanted.max_tokens, budget, notices),
        "reasoning_effort": effort,
    }
    return {name: value for name, value in settings.items() if value is not None}, notices


def _temperature(model: Capabilities, wanted: float | None, thinks: bool, notices: list[str]) -> float | None:
    if wanted is None:
        return None
    if not model.temperature:
        notices.append("Temperature was left out: this model does not take it.")
        return None
    if model.dialect == "anthropic" and thinks:
        notices.append("Temperature was left out: this model does not take it together with reasoning.")
        return None
    if model.dialect == "anthropic" and wanted > 1:
        notices.append("Temperature was lowered to 1, the most that this model takes.")
        return 1.0
    return wanted


def _max_tokens(model: Capabilities, wanted: int | None, budget: int, notices: list[str]) -> int | None:
    limit = wanted or model.default_max_tokens
    if limit is None:
        return None
    if limit <= budget:
        limit += budget
    limit = min(limit, model.max_output or limit)
    if wanted and limit > wanted:
        notices.append(f"The output limit was raised to {limit:,} tokens, to leave room for reasoning.")
    elif wanted and limit < wanted:
        notices.append(f"The output limit was lowered to {limit:,} tokens, the most that this model writes.")
    return limit


def _of_builtin(connection_name: str, model_id: str) -> Capabilities:
    return Capabilities(
        dialect="openai",
        origin=f"local:{connection_name}",
        temperature=True,
        window=STARTER_WINDOW if is_starter(model_id) else None,
        default_max_tokens=BUILTIN_MAX_TOKENS,
        prefill="message" if is_starter(model_id) else "",
    )


def _dialect_of(provider: str, name: str) -> Literal["openai", "anthropic", "gemini"]:
    if provider == "anthropic" or (provider in _CLOUDS and "claude" in name):
        return "anthropic"
    if provider == "gemini" or (provider == "vertex_ai" and "gemini" in name):
        return "gemini"
    return "openai"


def _takes_temperature(provider: str, name: str, facts: Facts) -> bool:
    is_reasoner = facts.get("supports_reasoning") or _OPENAI_REASONER.search(name)
    if provider in ("openai", "azure") and (is_reasoner or "search" in name):
        return False
    return facts.get("supports_sampling_params") is not False


def _takes_effort(provider: str, name: str, facts: Facts) -> bool:
    if "takes_effort" in facts:
        return bool(facts["takes_effort"])
    listed = "litellm_provider" in facts
    levels = facts.get("reasoning_effort_levels") or THINKING_BUDGETS
    if facts.get("supports_low_reasoning_effort") is False or not THINKING_BUDGETS.keys() <= set(levels):
        return False
    if provider == "openai" and listed and ("chat" in name or not _OPENAI_REASONER.search(name)):
        return False
    if "supports_reasoning" in facts:
        return bool(facts.get("supports_reasoning"))
    if provider == "gemini":
        return not _GEMINI_WITHOUT_THINKING.match(name)
    return provider in ("openai", "openrouter", *CUSTOM_SERVERS)


def _size(facts: Facts, name: str) -> int | None:
    return int(facts.get(name) or 0) or None
