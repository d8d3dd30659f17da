"""The setup's fields in the Replay dialog."""

from collections.abc import Callable
from typing import Any

from django.http import QueryDict

from conversations.core.errors import CoppiceError
from conversations.core.setup_change import Change
from conversations.forms.setup_fields import branch_change
from conversations.models import Conversation, Turn, User
from conversations.presenters.next_setup import NextSetup
from conversations.presenters.replay_estimates import estimate_or_problem
from conversations.presenters.setup_marks import SetupMark
from conversations.queries.replays import ReplayPlan
from conversations.views.setups import fields_of


def replay_fields(user: User, conversation: Conversation, plan: ReplayPlan) -> dict[str, Any]:
    start = _at_start(conversation, plan)
    return {
        "fields": fields_of(user, start),
        "own_setup": SetupMark(start.base, start.setups[0], tuple(start.own)).summary,
        "later_changes": sum(any(step.setup_change_id for step in call.steps) for call in plan.calls[1:]),
    }


def change_for_replay(given: QueryDict, conversation: Conversation, plan: ReplayPlan) -> Change:
    start = _at_start(conversation, plan)
    return branch_change(given, start.setups[0], start.base)


def estimate_under_fields(
    given: QueryDict, onto: Turn, make_plan: Callable[[], ReplayPlan]
) -> dict[str, object]:
    try:
        plan = make_plan()
        return estimate_or_problem(onto, lambda: plan, change_for_replay(given, onto.conversation, plan))
    except CoppiceError as error:
        return {"problem": str(error)}


def _at_start(conversation: Conversation, plan: ReplayPlan) -> NextSetup:
    return NextSetup(conversation.setup, [plan.first_change])
