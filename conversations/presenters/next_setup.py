"""The setup that a draft's message would get, on one branch or on each of several columns."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from conversations.core.setup import Setup
from conversations.core.setup_change import NO_CHANGE, SETUP_FIELDS, Change, SetupField
from conversations.presenters.setup_marks import LABELS, SetupMark


@dataclass(frozen=True)
class NextSetup:
    base: Setup
    """The conversation's."""
    changes: Sequence[Change]
    """All that each branch has changed so far."""
    asked: Change = NO_CHANGE

    @cached_property
    def pending(self) -> Change:
        """Without what would be news to none of the branches."""
        if not self.asked:
            return NO_CHANGE
        news = {name for above in self.changes for name in self.asked.news_after(above).names}
        return self.asked.without({*SETUP_FIELDS} - news)

    @property
    def pending_json(self) -> str:
        return json.dumps(self.pending.as_json(), ensure_ascii=False) if self.pending else ""

    @cached_property
    def setups(self) -> list[Setup]:
        return [change.applied_to(self.base) for change in self._with_pending]

    @cached_property
    def own(self) -> list[SetupField]:
        """The fields that do not follow the conversation's."""
        own = {name for change in self._with_pending for name in change.names if name not in change.reset}
        return [name for name in SETUP_FIELDS if name in own]

    @property
    def own_in_words(self) -> str:
        return listed(self.own)

    @cached_property
    def mixed(self) -> list[SetupField]:
        return [name for name in SETUP_FIELDS if len({getattr(setup, name) for setup in self.setups}) > 1]

    @property
    def tool_count(self) -> str:
        counts = [len(setup.tools) for setup in self.setups]
        return f"{min(counts)} to {max(counts)}" if len(set(counts)) > 1 else str(counts[0] or "")

    @cached_property
    def mark(self) -> SetupMark:
        above = next(above for above in self.changes if self.pending.news_after(above))
        return SetupMark.of(self.pending, self.base, above)

    @cached_property
    def _with_pending(self) -> Sequence[Change]:
        return [above.then(self.pending) for above in self.changes] if self.pending else self.changes

    def what_sets_apart(self, index: int) -> str:
        """One branch's setup, as far as the branches differ. Blank if they do not."""
        own, setup = self.changes[index].values, self.setups[index]
        if not (names := tuple(name for name in self.mixed if name in own)):
            return f"the conversation’s {listed(self.mixed)}" if self.mixed else ""
        # Two variants of one prompt are each quoted from where they part.
        rivals = [each.system_prompt for each in self.setups if each.system_prompt != setup.system_prompt]
        before = self.base.changed_by({"system_prompt": rivals[-1]}) if rivals else self.base
        return SetupMark(before, setup, names).summary


def listed(names: Iterable[SetupField]) -> str:
    *others, last = [LABELS[name] for name in names] or [""]
    return f"{', '.join(others)} and {last}" if others else last
