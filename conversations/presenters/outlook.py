"""What the next message on a path would be sent with, and what the path has cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from conversations.context.budget import Entry, Plan
from conversations.core.vocabulary import Role
from conversations.models import Conversation
from conversations.presenters.pieces import count_splits
from conversations.queries.catalogue import Catalogue
from conversations.queries.context import context_for
from conversations.queries.paths import Step, model_of_branch
from conversations.queries.setups import setup_on
from conversations.queries.usage import Spending, spending_on_replies


@dataclass(frozen=True)
class Outlook:
    model: str
    plan: Plan
    path: Sequence[Step]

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
        return f"{selection.cut}:{bool(selection.pinned)}:{summarised}:{self.plan.needs_summary}:{unsent}"


def outlook_of(conversation: Conversation, path: Sequence[Step], catalogue: Catalogue) -> Outlook:
    model = model_of_branch(conversation, path)
    unsent = [Entry(Role.USER, 0)]
    plan = context_for(
        setup_on(conversation, path),
        path,
        model,
        catalogue.capabilities(model),
        unsent,
        user_id=conversation.owner_id,
    ).plan
    return Outlook(model, plan, path)
