"""What is known of a model: an admin's corrections, over its server's report, over LiteLLM's list.

All three use LiteLLM's names for the facts, so that each can replace any one fact of the next.
"""

from typing import Any

from pydantic import BaseModel, Field

from conversations.providers.catalogue import Facts, family_facts, listed_facts, listed_name
from conversations.providers.kinds import CUSTOM_SERVER_KINDS
from conversations.providers.prefill import takes_prefill

CUSTOM_SERVERS = (*CUSTOM_SERVER_KINDS, "ollama_chat", "hosted_vllm")
MILLION = 1_000_000

_NOTHING: Facts = {}
_GUESSED = ("supports_vision", "supports_function_calling")
# A row of the list leaves these out where the model lacks them.
_LACKED = dict.fromkeys((*_GUESSED, "supports_reasoning"), False)
_FACT_OF_FIELD = {
    "name": "name",
    "window": "max_input_tokens",
    "max_output": "max_output_tokens",
    "images": "supports_vision",
    "tools": "supports_function_calling",
    "reasoning": "supports_reasoning",
    "prefill": "takes_prefill",
}
_RATES_OF_FIELD = {"input_price": "input", "output_price": "output"}


class Description(BaseModel, frozen=True):
    """The facts that people see, and that an admin can correct. None is not known, or not corrected."""

    name: str | None = None
    window: int | None = None
    max_output: int | None = None
    images: bool | None = None
    tools: bool | None = None
    reasoning: bool | None = None
    prefill: bool | None = Field(None, description="It goes on from the start of a reply that it is given.")
    input_price: float | None = Field(None, description="In US dollars for a million tokens.")
    output_price: float | None = Field(None, description="In US dollars for a million tokens.")


def facts_of(kind: str, model_id: str, reported: Facts = _NOTHING, corrected: Facts = _NOTHING) -> Facts:
    """`corrected` has the fields of a `Description`. A fact that nobody knows is left out."""
    listed_kind = reported.get("listed_under", kind)
    facts = _as_listed(listed_kind, model_id) | dict(reported)
    if takes_prefill(*listed_name(listed_kind, model_id)):
        facts["takes_prefill"] = True
    for field, value in corrected.items():
        if field in _RATES_OF_FIELD:
            facts |= _rates_at(facts, _RATES_OF_FIELD[field], value / MILLION)
        else:
            facts[_FACT_OF_FIELD[field]] = value
    if "reasoning" in corrected:
        facts["takes_effort"] = corrected["reasoning"]
    return facts


def description_of(facts: Facts) -> Description:
    rates = {field: facts.get(f"{side}_cost_per_token") for field, side in _RATES_OF_FIELD.items()}
    return Description(
        **{field: facts.get(fact) for field, fact in _FACT_OF_FIELD.items()},
        **{field: round(rate * MILLION, 6) for field, rate in rates.items() if rate is not None},
    )


def _as_listed(kind: str, model_id: str) -> dict[str, Any]:
    provider, name = listed_name(kind, model_id)
    if provider in CUSTOM_SERVERS or kind == "local":
        # It may serve anything under a well-known name.
        return {}
    # Images and tools are not guessed from a name.
    family = {fact: value for fact, value in family_facts(provider, name).items() if fact not in _GUESSED}
    listed = listed_facts(provider, name)
    return {**_LACKED, **family_facts(provider, name), **listed} if listed else family


def _rates_at(facts: Facts, side: str, rate: float) -> Facts:
    """The rates for cached tokens and for long prompts keep their proportion to the plain one."""
    plain = f"{side}_cost_per_token"
    was = facts.get(plain)
    others = (fact for fact in facts if side in fact and "_cost" in fact)
    return {fact: facts[fact] * rate / was if was else rate for fact in others} | {plain: rate}
