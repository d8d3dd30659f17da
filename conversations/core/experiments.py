"""The words of an experiment, what its variants are called, and the order in which a blind row is shown."""

import hmac
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import count
from textwrap import shorten
from uuid import UUID

from conversations.core.setup_change import NO_CHANGE, Change
from conversations.core.tree import shared_length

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


def named(new: Sequence[NewVariant], present: Sequence[NewVariant], usual_prompt: str) -> list[NewVariant]:
    """One with no name is called after what sets it apart. All must have their models."""
    every = [*present, *new]
    prompts = {each.setup.values.get("system_prompt", usual_prompt) for each in every}
    taken = {(each.name, each.model) for each in every}
    result = []
    for variant in new:
        name = variant.name
        if not name:
            plain = "Unchanged" if any(each.setup for each in every) else short_model(variant.model)
            stem = (_gist_of(variant.setup, prompts) or plain)[: NAME_LENGTH - 4].strip()
            numbered = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
            name = next(each for each in numbered if (each, variant.model) not in taken)
            taken.add((name, variant.model))
        result.append(replace(variant, name=name))
    return result


def blind_key(seed: UUID, *about: object) -> str:
    """Stable, and tells nothing of what it is about to anyone who lacks the seed."""
    return hmac.new(seed.bytes, " ".join(map(str, about)).encode(), "sha256").hexdigest()[:24]


def _gist_of(change: Change, prompts: set[str]) -> str:
    values, said = change.values, []
    if "system_prompt" in values:
        said.append(_own_words(change.system_prompt, prompts) or "No system prompt")
    for name, label in (
        ("temperature", "temperature"),
        ("max_tokens", "output limit"),
        ("reasoning_effort", "effort"),
    ):
        if name in values:
            said.append(f"default {label}" if values[name] is None else f"{label} {values[name]}")
    if "tools" in values:
        said.append(", ".join(change.tools) or "no tools")
    if change.reset and not said:
        said.append("the conversation's setup")
    gist = ", ".join(said)
    return gist[:1].upper() + gist[1:]


def _own_words(prompt: str, prompts: set[str]) -> str:
    """Prompts that are being tuned mostly open alike, so it starts at the sentence where they part."""
    words = prompt.split()
    shared = max((shared_length([words, other.split()]) for other in prompts - {prompt}), default=0)
    ends = [index + 1 for index, word in enumerate(words[:-1][:shared]) if word[-1] in ".!?:"]
    start = max(ends, default=0)
    if len(" ".join(words[start : shared + 1])) >= _GIST_LENGTH:
        start = min(shared, len(words) - 1)
    own = " ".join(words[start:])
    gist = shorten(own, _GIST_LENGTH, placeholder="…")
    # A text without spaces has no word to end at.
    return (f"{own[: _GIST_LENGTH - 1]}…" if gist == "…" else gist).rstrip(".")
