"""What the next message on a path would be sent with, and what the path has cost."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from conversations.context.budget import Entry, Plan
from conversations.core.setup import Setup
from conversations.core.setup_change import NO_CHANGE, Change, folded
from conversations.core.vocabulary import Role
from conversations.models import Conversation
from conversations.presenters.next_setup import NextSetup
from conversations.presenters.pieces import count_splits
from conversations.presenters.setup_marks import SetupMark, marks_along
from conversations.queries.catalogue import Catalogue
from conversations.queries.context import context_for
from conversations.queries.paths import Step, model_of_branch
from conversations.queries.setups import changes_on
from conversations.queries.usage import Spending, spending_on_replies


@dataclass(frozen=True)
class Outlook:
    model: str
    plan: Plan
    path: Sequence[Step]
    next_setup: NextSetup
    setup_marks: Mapping[UUID, SetupMark]

    @property
    def setup(self) -> Setup:
        return self.next_setup.setups[0]

    @property
    def change(self) -> Change:
        """All that the path changes of the conversation's setup."""
        return self.next_setup.changes[0]

    @property
    def reply_spending(self) -> Spending:
        return spending_on_replies(self.path[-1].id if self.path else None)

    @property
    def summary_turn_id(self) -> UUID | None:
        return self.path[self.plan.summary.cut - 1].id if self.plan.summary else None

    @property
    def cut_signature(self) -> str:
        """Changes whenever the marks in the thread would."""
        summarised = self.plan.summary.cut if self.plan.summary else 0
        selection = self.plan.selection
        unsent = f"{len(selection.abandoned)}:{count_splits(self.path)}"
        if marks := [mark.signature for mark in self.setup_marks.values()]:
            unsent += f":{hashlib.sha256(repr(marks).encode()).hexdigest()[:12]}"
        return f"{selection.cut}:{bool(selection.pinned)}:{summarised}:{self.plan.needs_summary}:{unsent}"


def outlook_of(
    conversation: Conversation,
    path: Sequence[Step],
    catalogue: Catalogue,
    *,
    model: str = "",
    pending: Change = NO_CHANGE,
) -> Outlook:
    """`model` and `pending` are what a draft has chosen for the message."""
    model, base = model or model_of_branch(conversation, path), conversation.setup
    changes = changes_on(path)
    upcoming = NextSetup(base, [folded(changes.values())], pending)
    [setup] = upcoming.setups
    unsent = [Entry(Role.USER, 0)]
    context = context_for(
        setup, path, model, catalogue.capabilities(model), unsent, user_id=conversation.owner_id
    )
    return Outlook(model, context.plan, path, upcoming, marks_along(changes, base))
