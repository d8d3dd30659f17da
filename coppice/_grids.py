"""An experiment's variants, its grid and its estimate, as values."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, fields
from typing import Literal

from coppice._http import Json, given
from coppice._results import Usage
from coppice._setups import Setup
from coppice._turns import read_usage

Progress = Literal["running", "halted", "stopped", "done"]


@dataclass(frozen=True)
class Variant:
    """A model with a setup. What is left out is the branch's, and the name then says what differs."""

    name: str | None = None
    _: KW_ONLY
    model: str | None = None
    setup: Setup | None = None


@dataclass(frozen=True, kw_only=True)
class Cell:
    key: str
    status: Literal["later", "queued", "streaming", "approval", "complete", "failed", "stopped", "pruned"]
    text: str
    error: str | None
    picked: bool
    column: int | None
    """This and the rest are None while the experiment is blind."""
    turn_id: str | None
    usage: Usage | None
    seconds: float | None


@dataclass(frozen=True, kw_only=True)
class Row:
    prompt: str
    cells: tuple[Cell, ...]
    """In the order of the columns, or shuffled while the experiment is blind."""


@dataclass(frozen=True, kw_only=True)
class Column:
    id: str
    name: str
    model: str
    setup: Setup
    status: Progress
    error: str | None
    picks: int
    usage: Usage
    seconds: float | None
    """The mean for a reply."""


@dataclass(frozen=True, kw_only=True)
class Estimate:
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """In US dollars. None unless every model's price is known."""
    known_cost: float
    shortfall: str | None
    """Says which budget would probably run out."""


def write_variants(variants: Iterable[Variant]) -> list[Json]:
    listed = list(variants) if isinstance(variants, Iterable) else None
    if listed is None or not all(isinstance(each, Variant) for each in listed):
        raise TypeError("Give the variants as a list of Variant.")
    return [given(**vars(variant)) for variant in listed]


def read_row(row: Json) -> Row:
    cells = (
        Cell(
            **_own(
                Cell, cell | {"turn_id": cell["turn"], "usage": cell["usage"] and read_usage(cell["usage"])}
            )
        )
        for cell in row["cells"]
    )
    return Row(prompt=row["prompt"], cells=tuple(cells))


def read_column(column: Json) -> Column:
    return Column(**_own(Column, column | {"usage": read_usage(column["usage"])}))


def read_estimate(estimate: Json) -> Estimate:
    return Estimate(**_own(Estimate, estimate))


def _own(kind: type[Cell | Column | Estimate], found: Json) -> Json:
    """A newer server may add fields."""
    return {field.name: found[field.name] for field in fields(kind)}
