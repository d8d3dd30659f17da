"""What one entry of a listing says of its model, under LiteLLM's names for the facts."""

import math
import re
from typing import Any

from conversations.core.text import is_storable

Report = dict[str, Any]

_LONGEST_NAME = 100
# Where each server puts a fact. The first that an entry has is taken.
_SIZES = {
    "max_input_tokens": (
        "loaded_instances.0.config.context_length",  # LM Studio
        "meta.n_ctx",  # llama.cpp
        "max_model_len",  # vLLM
        "max_input_tokens",  # Anthropic
        "inputTokenLimit",  # Gemini
        "max_context_length",  # Mistral, and LM Studio until the model is loaded
        "context_window",  # Groq
        "context_length",  # OpenRouter
    ),
    "max_output_tokens": (
        "top_provider.max_completion_tokens",  # OpenRouter
        "max_completion_tokens",  # Groq
        "outputTokenLimit",  # Gemini
    ),
}
_SWITCHES = {
    "supports_vision": ("capabilities.image_input.supported", "capabilities.vision", "modalities.vision"),
    "supports_pdf_input": ("capabilities.pdf_input.supported",),
    "supports_audio_input": ("modalities.audio",),
    "supports_function_calling": (
        *("capabilities.function_calling", "capabilities.trained_for_tool_use"),
        "chat_template_caps.supports_tools",
    ),
    "supports_reasoning": ("capabilities.thinking.supported", "capabilities.reasoning", "thinking"),
    "supports_adaptive_thinking": ("capabilities.thinking.types.adaptive.supported",),
}
# Facts that are given as members of a list, with the members that mean yes.
_MEMBERS: dict[str, dict[str, tuple[str, ...]]] = {
    "architecture.input_modalities": {
        "supports_vision": ("image",),
        "supports_pdf_input": ("file",),
        "supports_audio_input": ("audio",),
    },
    "supported_parameters": {
        "supports_function_calling": ("tools",),
        "supports_reasoning": ("reasoning", "reasoning_effort"),
        "supports_sampling_params": ("temperature",),
    },
    "capabilities.reasoning.allowed_options": {"supports_reasoning": ("on", "low"), "takes_effort": ("low",)},
}
_RATES = {
    "prompt": "input_cost_per_token",
    "completion": "output_cost_per_token",
    "input_cache_read": "cache_read_input_token_cost",
    "input_cache_write": "cache_creation_input_token_cost",
}
_OLLAMA_ABILITIES = {
    "supports_vision": "vision",
    "supports_function_calling": "tools",
    "supports_reasoning": "thinking",
}
_SERVERS_WITH_PREFILL = ("llamacpp", "vllm")
_NUM_CTX = re.compile(r"^num_ctx\s+(\d{1,10})\s*$", re.M)


def report_of(entry: Any) -> Report:
    """A value of the wrong type is left out, so that one odd field does not cost a whole listing."""
    report: Report = {"name": _name_in(entry)}
    report |= {fact: _size(*(at(entry, path) for path in paths)) for fact, paths in _SIZES.items()}
    if "max_input_tokens" in entry:
        # Alone, other servers mean the window by `max_tokens`.
        report["max_output_tokens"] = _size(entry.get("max_tokens"), entry.get("max_output_tokens"))
    for fact, paths in _SWITCHES.items():
        report[fact] = next((value for path in paths if isinstance(value := at(entry, path), bool)), None)
    for path, facts in _MEMBERS.items():
        if (members := at(entry, path)) and isinstance(members, list):
            report |= {fact: any(each in members for each in yes) for fact, yes in facts.items()}
    if entry.get("owned_by") in _SERVERS_WITH_PREFILL:
        report |= {"server": entry["owned_by"], "takes_prefill": True}
    return _known(report | _rates_in(entry.get("pricing")))


def ollama_report_of(shown: Any) -> Report:
    """From the answer of /api/show. A Modelfile's `num_ctx` wins, since it may be all that fits in memory."""
    chosen = _NUM_CTX.search(str(shown.get("parameters")))
    details = shown.get("model_info") or {}
    trained = details.get(f"{details.get('general.architecture')}.context_length")
    report: Report = {"max_input_tokens": _size(chosen and int(chosen[1]), trained)}
    if abilities := shown.get("capabilities"):
        report |= {fact: ability in abilities for fact, ability in _OLLAMA_ABILITIES.items()}
    if not report.get("supports_reasoning") and _leaves_last_message_open(shown):
        report["takes_prefill"] = True
    return _known(report)


def _leaves_last_message_open(shown: Any) -> bool:
    """Ollama cuts a template off at `.Response`. One that goes through `.Messages` must look for the last."""
    template = str(shown.get("template"))
    return "$last" in template if ".Messages" in template else ".Response" in template


def at(value: Any, path: str) -> Any:
    for step in path.split("."):
        try:
            value = value[int(step) if step.isdigit() else step]
        except (LookupError, TypeError):
            return None
    return value


def _name_in(entry: Any) -> str | None:
    given = entry.get("display_name") or entry.get("displayName") or entry.get("name")
    # Mistral gives an alias the name of the model that it stands for, which is only another id.
    if not isinstance(given, str) or not is_storable(given) or given in (at(entry, "aliases") or ()):
        return None
    return None if given == entry.get("id") else " ".join(given.split())[:_LONGEST_NAME] or None


def _size(*values: Any) -> int | None:
    return next((value for value in values if type(value) is int and 0 < value < 2**31), None)


def _rates_in(pricing: Any) -> Report:
    """As OpenRouter gives them, with those that a long prompt brings."""
    rates = {fact: _rate(at(pricing, name)) for name, fact in _RATES.items()}
    tiers = at(pricing, "overrides")
    for tier in tiers if isinstance(tiers, list) else ():
        if start := _size(at(tier, "min_prompt_tokens")):
            suffix = f"_above_{start // 1000}k_tokens"
            rates |= {fact + suffix: _rate(tier.get(name)) for name, fact in _RATES.items()}
    return rates


def _rate(given: Any) -> float | None:
    """Text is for one token. A number may be in any unit, and -1 means that the price varies."""
    try:
        rate = float(given) if isinstance(given, str) else math.nan
    except ValueError:
        return None
    return rate if 0 <= rate < 1 else None


def _known(report: Report) -> Report:
    return {fact: value for fact, value in report.items() if value is not None}
