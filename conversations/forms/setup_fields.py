"""Reads `chat/_setup_fields.html`. A form can hold it several times, each under a prefix."""

from typing import Any

from django.http import QueryDict
from pydantic import BaseModel, ValidationError

from conversations.core.errors import Invalid
from conversations.core.requests import Sampling
from conversations.core.setup import Setup
from conversations.core.setup_change import NO_CHANGE, SETUP_FIELDS, Change, stated
from conversations.forms.bounds import cause_of
from conversations.forms.commands import Ids, ModelChoice, OptionalId, PendingSetup, ReplayChoice
from conversations.forms.seen import Seen, seen_field


class WithSetupFields(BaseModel):
    """Declares the texts that `branch_change` reads from the same form."""

    seen: str = ""
    system_prompt: str = ""


class ReplayWithSetup(ReplayChoice, WithSetupFields):
    pass


class NextMessage(ModelChoice, WithSetupFields):
    """Where a draft would go, and the change to the setup that waits with it."""

    parent: OptionalId = None
    turns: Ids = []
    setup: PendingSetup = NO_CHANGE


class Retake(ModelChoice, WithSetupFields):
    last: OptionalId = None
    """The end of the branch that the dialog was opened on."""
    replay: bool = False


def seen_in(setup: Setup) -> str:
    return seen_field(stated(setup).values)


def posted_setup(given: QueryDict, prefix: str = "") -> Change:
    """All five fields, changed or not."""
    values: dict[str, Any] = {name: given.get(prefix + name) or None for name in Sampling.model_fields}
    values["system_prompt"] = given.get(f"{prefix}system_prompt", "").replace("\r\n", "\n")
    try:
        return Change(**values, tools=tuple(given.getlist(f"{prefix}tools")))
    except ValidationError as error:
        problem: Any = error.errors()[0]
        raise Invalid(f"The field “{problem['loc'][0]}” is not valid. {cause_of(problem)}.") from None


def edited_setup(given: QueryDict, in_force: Setup, prefix: str = "") -> Change:
    """Only what its person changed. `in_force` is what the fields would show if they were opened now."""
    if f"{prefix}seen" not in given:
        return NO_CHANGE
    posted = posted_setup(given, prefix).values
    edits = Seen(given.get(f"{prefix}seen", ""), stated(in_force).values).edits(posted)
    edits |= {name: posted[name] for name in SETUP_FIELDS if name in given.getlist(f"{prefix}for_all")}
    reset = tuple(name for name in SETUP_FIELDS if name in given.getlist(f"{prefix}reset"))
    return Change(**edits).then(Change(reset=reset))


def branch_change(given: QueryDict, in_force: Setup, base: Setup) -> Change:
    """A field that is set back to the conversation's value follows the conversation again."""
    change, usual = edited_setup(given, in_force), stated(base).values
    alike = [name for name in change.names if name in change.values and change.values[name] == usual[name]]
    return change.then(Change(reset=tuple(alike)))
