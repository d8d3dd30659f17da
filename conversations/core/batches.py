"""Cuts work into pieces that one short transaction can write."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

MOST_ROWS = 200
MOST_TOKENS = 50_000


def batches(
    items: Iterable[Item], tokens_of: Callable[[Item], int] = lambda _: 0, most_rows: int = MOST_ROWS
) -> Iterator[list[Item]]:
    """In order. An item that is too large for any batch has one to itself."""
    batch: list[Item] = []
    tokens = 0
    for item in items:
        size = tokens_of(item)
        if batch and (len(batch) == most_rows or tokens + size > MOST_TOKENS):
            yield batch
            batch, tokens = [], 0
        batch.append(item)
        tokens += size
    if batch:
        yield batch


def is_light(tokens: int) -> bool:
    """One batch may hold that much text."""
    return tokens <= MOST_TOKENS
