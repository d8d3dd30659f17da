"""What a replay would take, for the forms that offer one."""

from collections.abc import Callable

from conversations.core.errors import CoppiceError, Invalid
from conversations.core.setup_change import NO_CHANGE, Change
from conversations.models import Turn
from conversations.queries.carrying import what_follows
from conversations.queries.replays import ReplayPlan, estimate, plan_replay


def estimate_or_problem(
    onto: Turn, make_plan: Callable[[], ReplayPlan], change: Change = NO_CHANGE
) -> dict[str, object]:
    """A model that is gone or mistyped must not close the form in which another can be chosen."""
    try:
        return {"estimate": estimate(onto.conversation, make_plan(), change)}
    except CoppiceError as error:
        return {"problem": str(error)}


def offer_below_edit(turn: Turn, last: Turn, model: str) -> dict[str, object]:
    """What follows can be kept, and if it has a prompt, replayed."""
    keeping: dict[str, object] = {"following": what_follows(turn, last)}
    try:
        plan = plan_replay(turn.conversation, last.id, turn.id, model=model)
    except Invalid:
        return keeping
    has_prompts = any(call.copied for call in plan.calls)
    return keeping | estimate_or_problem(turn, lambda: plan) if has_prompts else keeping
