"""What a replay would take, for the forms that offer one."""

from collections.abc import Callable
from uuid import UUID

from conversations.core.errors import CoppiceError, Invalid
from conversations.models import Turn
from conversations.queries.replays import ReplayPlan, estimate, plan_replay


def estimate_or_problem(onto: Turn, make_plan: Callable[[], ReplayPlan]) -> dict[str, object]:
    """A model that is gone or mistyped must not close the form in which another can be chosen."""
    try:
        return {"estimate": estimate(onto.conversation, make_plan())}
    except CoppiceError as error:
        return {"problem": str(error)}


def offer_below_edit(turn: Turn, last_id: UUID, model: str) -> dict[str, object]:
    """With no prompt to replay, the editor offers only to save."""
    try:
        plan = plan_replay(turn.conversation, last_id, turn.id, model=model)
    except Invalid:
        return {}
    return estimate_or_problem(turn, lambda: plan) if any(call.copied for call in plan.calls) else {}
