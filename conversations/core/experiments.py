"""The words of an experiment, what its variants are called, and the order in which a blind row is shown."""

import hmac
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import count
from uuid import UUID

from conversations.core.setup_change import NO_CHANGE, Change

NAME_LENGTH = 60
_GIST_LENGTH = 32


class Progress(StrEnum):
    """Of a column, or of a whole experiment."""

    RUNNING = "running"
    HALTED = "halted"
    STOPPED = "stopped"
    DONE = "done"


class CellState(StrEnum):
    LATER = "later"
    """It waits for the cell above."""
    QUEUED = "queued"
    """It is next, and waits for room among its person's running replies."""
    STREAMING = "streaming"
    APPROVAL = "approval"
    """It waits for a decision on a tool call."""
    COMPLETE = "complete"
    FAILED = "failed"
    """Its reply failed or was blocked, or its call could not be made."""
    STOPPED = "stopped"
    PRUNED = "pruned"


@dataclass(frozen=True)
class NewVariant:
    name: str = ""
    model: str = ""
    """By default, the branch's own."""
    setup: Change = NO_CHANGE


def short_model(model: str) -> str:
    return model.rpartition("/")[2]


def title_of_variant(name: str, model: str) -> str:
    """For where the model is not shown beside the name."""
    short = short_model(model)
    return name if short[:_GIST_LENGTH] in name else f"{name} · {short}"


def title_of_experiment(variants: Sequence[NewVariant]) -> str:
    """Says what is compared."""
    setups, models = {each.setup for each in variants}, {each.model for each in variants}
    if len(variants) < 2 or len(setups) * len(models) != len(variants):
        return f"{len(variants)} variant{'' if len(variants) == 1 else 's'}"
    sides = [(len(setups), "setups"), (len(models), "models")]
    return " \N{MULTIPLICATION SIGN} ".join(f"{number} {what}" for number, what in sides if number > 1)


def named(new: Sequence[NewVariant], present: Sequence[NewVariant]) -> list[NewVariant]:
    """One with no name is called after what sets it apart. All must have their models."""
    every = [*present, *new]
    for at, variant in enumerate(new, len(present)):
        if not variant.name:
            plain = "Unchanged" if any(each.setup for each in every) else short_model(variant.model)
            own = _numbered(variant.setup, every) if variant.setup.system_prompt else _gist_of(variant.setup)
            stem = (own or plain)[: NAME_LENGTH - len(" (100)")].strip()
            taken = {each.name for each in every if each.model == variant.model}
            names = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
            every[at] = replace(variant, name=next(name for name in names if name not in taken))
    return every[len(present) :]


def blind_key(seed: UUID, *about: object) -> str:
    """Stable, and tells nothing of what it is about to anyone who lacks the seed."""
    return hmac.new(seed.bytes, " ".join(map(str, about)).encode(), "sha256").hexdigest()[:24]


def _numbered(setup: Change, every: Sequence[NewVariant]) -> str:
    """A name never quotes a system prompt: exports that leave those out still show branches' names."""
    known = {each.name: each.setup for each in every if re.fullmatch(r"Setup \d+", each.name)}
    if same := next((name for name, other in known.items() if other == setup), None):
        return same
    place = list(dict.fromkeys(each.setup for each in every)).index(setup) + 1
    return next(name for number in count(place) if (name := f"Setup {number}") not in known)


def _gist_of(change: Change) -> str:
    values = change.values
    said = ["no system prompt"] if "system_prompt" in values else []
    for name, label in (
        ("temperature", "temperature"),
        ("max_tokens", "output limit"),
        ("reasoning_effort", "effort"),
    ):
        if name in values:
            said.append(f"default {label}" if values[name] is None else f"{label} {values[name]}")
    if "tools" in values:
        said.append(f"with {', '.join(change.tools)}" if change.tools else "no tools")
    if change.reset and not said:
        said.append("the conversation's setup")
    gist = ", ".join(said)
    return gist[:1].upper() + gist[1:]
