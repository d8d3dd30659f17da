"""From what a dialog shows to the variants that it stands for."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from uuid import UUID

from conversations.core.errors import Invalid
from conversations.core.setup import Setup
from conversations.core.setup_change import NO_CHANGE, SETUP_FIELDS, Change, folded
from conversations.models import Conversation, Experiment, Turn
from conversations.queries.paths import Step, steps_to
from conversations.queries.replays import Call, calls_from
from conversations.queries.setups import change_on, changes_on


@dataclass(frozen=True)
class Source:
    """A branch whose prompts can be tried."""

    conversation: Conversation
    path: list[Step]
    calls: list[Call]

    @classmethod
    def ending_at(cls, end: Turn) -> "Source":
        path = steps_to(end.id)
        if not (calls := calls_from(path, 0)):
            raise Invalid("There is nothing to try: this branch has no prompt that a model would be sent.")
        return cls(end.conversation, path, calls)

    @property
    def sent_ids(self) -> list[UUID]:
        return [step.id for call in self.calls for step in call.copied]

    def row_of(self, turn_id: UUID | None) -> int:
        """A reply stands for the prompt that it answers."""
        depths = {step.id: depth for depth, step in enumerate(self.path)}
        depth = depths.get(turn_id, 0) if turn_id else 0
        return max(
            (at for at, call in enumerate(self.calls) if depths[call.copied[0].id] <= depth), default=0
        )

    def setups_from(self, turn_id: UUID | None) -> list[Setup]:
        """Each that holds at or after this turn's prompt. The last is that of the branch's end."""
        made = changes_on(self.path)
        call = self.calls[self.row_of(turn_id)]
        first = self.path.index(call.steps[-1]) + 1
        above = folded(made[step.id] for step in self.path[:first] if step.id in made)
        later = [made[step.id] for step in self.path[first:] if step.id in made]
        return _setups(self.conversation.setup, above, later)


def setups_in(experiment: Experiment, own: Change = NO_CHANGE, usual: Change = NO_CHANGE) -> list[Setup]:
    """Those of its rows, for a variant with this change, which began under the `usual` setup."""
    first, *later = [row.change.without(own.names) for row in experiment.rows.all()]
    above = change_on(steps_to(experiment.base_id)).then(first).then(own)
    return _setups(usual.applied_to(experiment.conversation.setup), above, later)


def change_to(shown: Change, setups: Sequence[Setup]) -> Change:
    """The least that makes what a dialog showed hold in every row, where these setups would."""
    had = [
        name for name in SETUP_FIELDS if all(value_in(each, name) == value_in(shown, name) for each in setups)
    ]
    return shown.without(had)


def value_in(setup: Setup | Change, name: str) -> object:
    """A browser sends line ends in its own way, and tools in the order of their boxes."""
    match value := getattr(setup, name):
        case str():
            return value.replace("\r\n", "\n").strip()
        case tuple():
            return frozenset(value)
    return value


def _setups(usual: Setup, first: Change, later: Sequence[Change]) -> list[Setup]:
    changes = accumulate(filter(None, later), Change.then, initial=first)
    return [change.applied_to(usual) for change in changes]
