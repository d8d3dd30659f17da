"""Makes a running reply's request smaller, after its provider has said that it is too long."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction

from conversations.actions.locks import lock_conversation
from conversations.actions.replies.reply_limits import record_limit
from conversations.actions.replies.running import may_go_on
from conversations.context.budget import EarlierCut, Plan, Selection, Sizes, budget_for
from conversations.context.counts import LEAST_BELIEVABLE_SHARE, Weights, corrected, window_after
from conversations.core.parts import Part, split_into_cycles
from conversations.core.requests import Capabilities
from conversations.core.tokens import turn_tokens
from conversations.models import RequestRecord, Turn
from conversations.providers.too_long import Stated
from conversations.queries.context import entries_of, plan_on
from conversations.queries.counts import latest_count
from conversations.queries.paths import steps_to
from conversations.queries.requests import record_of

_CUT_FURTHER = "The model found this branch too long, so it was asked again with fewer of the old turns."


class Refit(NamedTuple):
    record: RequestRecord
    notices: list[str]


def refit(reply: Turn, own_parts: Sequence[Part], stated: Stated, output_limit: int | None) -> Refit | None:
    """None if the conversation lets nothing be cut, or nothing more can be."""
    record = record_of(reply)
    model = Capabilities.model_validate(record.capabilities.values)
    refused, calls = Selection.model_validate(record.selection), len(split_into_cycles(own_parts))
    if room := _room_for_output(model, record, stated, output_limit):
        record_limit(reply.id, calls, room)
        return Refit(record, [f"The output limit was lowered to {room:,} tokens, to fit the model's window."])
    if refused.sizes is None or (calls and model.binds_reasoning):
        return None
    plan, sizes = _smaller_plan(reply, record, model, refused, refused.sizes, own_parts, stated)
    if plan.selection.cut <= refused.cut:
        return None
    earlier = refused.earlier
    if calls > refused.calls_before_cut:
        summary = record.summary.digest if record.summary else ""
        earlier += (EarlierCut(calls=calls, cut=refused.cut, pinned=refused.pinned, summary=summary),)
    selection = plan.selection.model_copy(update={"sizes": sizes, "earlier": earlier})
    with transaction.atomic():
        lock_conversation(reply.conversation_id)
        # A redaction ends the reply before it drops a summary.
        if not may_go_on(reply.id):
            return None
        RequestRecord.objects.filter(reply=reply).update(
            selection=selection.model_dump(exclude_defaults=True),
            summary=plan.summary.id if plan.summary else None,
            summary_budget=plan.budget if plan.needs_summary else None,
        )
    return Refit(record_of(reply), [_CUT_FURTHER, plan.notice])


def _room_for_output(model: Capabilities, record: RequestRecord, stated: Stated, limit: int | None) -> int:
    """Nothing unless the history fits, and only the output limit took the request past the window."""
    if not (stated.window and stated.input_tokens and limit):
        return 0
    options = record.options.model_copy(update={"context_budget": None})
    budget = budget_for(model.model_copy(update={"window": stated.window}), options) or 0
    room = stated.window - stated.input_tokens
    return room if stated.input_tokens <= budget and room < limit else 0


def _smaller_plan(
    reply: Turn,
    record: RequestRecord,
    listed: Capabilities,
    refused: Selection,
    sizes: Sizes,
    own_parts: Sequence[Part],
    stated: Stated,
) -> tuple[Plan, Sizes]:
    # What was left out when the reply began stays so.
    steps = enumerate(steps_to(reply.parent_id))
    path = [step._replace(left_out=depth in refused.left_out) for depth, step in steps]
    own_tokens = turn_tokens(own_parts) if own_parts else 0
    plain = Weights(entries_of(path, listed), sizes.fixed + own_tokens)
    believed = corrected(plain, latest_count(path, reply.model))
    sent = believed.fixed_tokens + sum(
        entry.tokens for depth, entry in enumerate(believed.entries) if refused.includes(depth)
    )
    window = stated.window or window_after(listed, sizes)
    # With no number to go by, a window that is known is taken to be right, if an estimate can be so wrong.
    is_guessed = not stated.window and (
        sizes.is_guessed or not window or sent < window * LEAST_BELIEVABLE_SHARE
    )
    if is_guessed or not window:
        window = max(1, sent * 3 // 4)
    size = (stated.input_tokens or max(window, sent)) - (record.summary.tokens if record.summary else 0)
    weights = believed.times(max(size / max(1, sent), LEAST_BELIEVABLE_SHARE))
    budget = budget_for(listed.model_copy(update={"window": window}), record.options)
    plan = plan_on(path, weights, budget, record.options)
    smaller = Sizes.of(plan, weights.entries, plain.entries, sizes.fixed)
    return plan, smaller.having_found(window, listed.window, is_guessed)
