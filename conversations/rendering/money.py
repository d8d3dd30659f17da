import math

from conversations.core.usage import Usage

_SMALLEST = 0.0001


def dollars(amount: float, *, is_compared: bool = False) -> str:
    """A cheap call must not be rounded down to free, nor amounts that are compared to the same cent."""
    if 0 < amount < _SMALLEST:
        return f"under ${_SMALLEST}"
    return f"${amount:,.4f}" if 0 < amount < (1 if is_compared else 0.01) else f"${amount:,.2f}"


def cost_in_words(usage: Usage, known_cost: float = 0) -> str:
    """`known_cost` is that of the priced calls, where some had no price. Empty if it tells nothing."""
    if usage.cost is not None:
        is_rough = usage.estimated and usage.cost >= _SMALLEST
        return f"about {dollars(usage.cost)}" if is_rough else dollars(usage.cost)
    if known_cost < _SMALLEST:
        return ""
    scale = 10_000 if known_cost < 0.01 else 100
    return f"at least {dollars(math.floor(round(known_cost * scale, 6)) / scale)}"
