"""How a branch's setup differs from the one above it."""

from collections.abc import Collection, Iterable
from typing import Any, Literal, Self, get_args

from pydantic import Field, model_validator

from conversations.core.requests import Sampling
from conversations.core.setup import Setup

SetupField = Literal["system_prompt", "temperature", "max_tokens", "reasoning_effort", "tools"]
SETUP_FIELDS: tuple[SetupField, ...] = get_args(SetupField)


class Change(Sampling, frozen=True):
    """Only the fields that it was given count, since None is a value too: the model's own."""

    system_prompt: str = ""
    tools: tuple[str, ...] = ()
    reset: tuple[SetupField, ...] = Field((), max_length=len(SETUP_FIELDS))
    """These follow the conversation's again."""

    @model_validator(mode="after")
    def _does_not_both_set_and_reset(self) -> Self:
        if both := [name for name in self.reset if name in self.model_fields_set]:
            raise ValueError(f"{both[0]} is both given and reset")
        return self

    def __bool__(self) -> bool:
        return bool(self.names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Change) and self.as_json() == other.as_json()

    def __hash__(self) -> int:
        return hash(self.names)

    @property
    def values(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True, exclude={"reset"})

    @property
    def names(self) -> tuple[SetupField, ...]:
        """The fields that it sets or resets."""
        return tuple(name for name in SETUP_FIELDS if name in self.model_fields_set or name in self.reset)

    def as_json(self) -> dict[str, Any]:
        reset = [name for name in SETUP_FIELDS if name in self.reset]
        return self.values | ({"reset": reset} if reset else {})

    def without(self, names: Collection[str]) -> "Change":
        values = {name: value for name, value in self.values.items() if name not in names}
        return Change(**values, reset=tuple(name for name in self.reset if name not in names))

    def then(self, later: "Change") -> "Change":
        kept = self.without(later.names)
        return Change(**kept.values, **later.values, reset=(*kept.reset, *later.reset))

    def news_after(self, above: "Change") -> "Change":
        """Without what the branch already has, so that saying a thing again marks no change."""
        own = above.values
        repeated = [name for name, value in self.values.items() if name in own and own[name] == value]
        return self.without([*repeated, *(name for name in self.reset if name not in own)])

    def applied_to(self, setup: Setup) -> Setup:
        """`setup` is the conversation's."""
        return setup.changed_by(self.values) if self else setup


NO_CHANGE = Change()


def stated(setup: Setup) -> Change:
    """All that a change can say of it."""
    return Change(**{name: getattr(setup, name) for name in SETUP_FIELDS})


def folded(changes: Iterable[Change]) -> Change:
    """All those of a path as one. The nearest applies, field by field."""
    whole = NO_CHANGE
    for change in changes:
        whole = whole.then(change)
    return whole
