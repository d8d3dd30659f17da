"""Prices and estimates, for the calls that a provider does not bill itself."""

import re
from typing import NamedTuple

from conversations.core.requests import ModelRequest
from conversations.core.tokens import request_tokens, text_tokens
from conversations.core.usage import Usage
from conversations.providers.catalogue import Facts

_TIER = re.compile(r"input_cost_per_token(_above_(\d+)k_tokens)")


class Price(NamedTuple):
    """In US dollars for each token."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return self.input * input_tokens + self.output * output_tokens


FREE = Price(0, 0)


def price_in(facts: Facts) -> Price | None:
    prices = facts.get("input_cost_per_token"), facts.get("output_cost_per_token")
    return None if prices[0] is None or prices[1] is None else Price(prices[0], prices[1])


def cost_by(facts: Facts, usage: Usage) -> float | None:
    """With the rates for cached tokens, and the higher ones that a long prompt brings to the whole call."""
    price = price_in(facts)
    if price is None:
        return None
    tiers = ((int(tier[2]) * 1000, tier[1]) for tier in map(_TIER.fullmatch, facts) if tier)
    _, suffix = max((tier for tier in tiers if usage.input_tokens > tier[0]), default=(0, ""))

    def rate(name: str, otherwise: float) -> float:
        return float(facts.get(name + suffix, facts.get(name, otherwise)))

    fresh_rate = rate("input_cost_per_token", price.input)
    return (
        max(0, usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens) * fresh_rate
        + usage.cache_read_tokens * rate("cache_read_input_token_cost", fresh_rate)
        + usage.cache_write_tokens * rate("cache_creation_input_token_cost", fresh_rate)
        + usage.output_tokens * rate("output_cost_per_token", price.output)
    )


def estimated_usage(request: ModelRequest, written: str) -> Usage:
    return Usage(input_tokens=request_tokens(request), output_tokens=text_tokens(written), estimated=True)
