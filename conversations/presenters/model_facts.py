"""A model's facts, in words."""

from conversations.providers.facts import MILLION, Description

_ABILITIES = ("images", "tools", "reasoning")


def summary_of(model: Description) -> str:
    """Such as "128k window · images, tools · $2.50 in, $10 out". What is not known is left out."""
    window = f"{_rounded(model.window)} window" if model.window else ""
    abilities = ", ".join(ability for ability in _ABILITIES if getattr(model, ability))
    return " · ".join(filter(None, [window, abilities, _price(model.input_price, model.output_price)]))


def _rounded(tokens: int) -> str:
    if tokens < 10_000:
        return f"{tokens:,}"
    return f"{tokens // 1000}k" if tokens < MILLION else f"{round(tokens / MILLION, 1):g}M"


def _price(sent: float | None, written: float | None) -> str:
    if sent is None or written is None:
        return ""
    return f"{_dollars(sent)} in, {_dollars(written)} out" if sent or written else "free"


def _dollars(amount: float) -> str:
    is_whole_cents = round(amount, 2) == amount or amount >= 1
    return f"${amount:,.2f}".removesuffix(".00") if is_whole_cents else f"${amount:f}".rstrip("0")
