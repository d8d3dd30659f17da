"""Continue, and Keep this text: what can be done with a reply that ended early."""

from collections.abc import Sequence
from uuid import UUID

from conversations.actions.changes import changing_turn
from conversations.actions.setups import start_change_at
from conversations.actions.tree import branches
from conversations.actions.tree.growth import Added, add_replies, add_written_turn, arrive, inherit_pins
from conversations.core.errors import Conflict
from conversations.core.parts import through_last_result
from conversations.core.reply import Whole, ends_early
from conversations.core.vocabulary import BROKE_OFF, NEVER_SENT, Status
from conversations.models import Conversation, Turn, User
from conversations.queries.replies import whole_through


def continue_reply(user: User, turn_id: UUID, *, models: Sequence[str] = ()) -> Added:
    """A failed or blocked reply is never sent, so it goes on below a kept copy. No tool is run again."""
    with changing_turn(user, turn_id) as turn:
        if not can_continue(whole_through(turn)):
            raise Conflict(
                "Only a reply that ended early, and has some text or a tool's result, can be continued."
            )
        conversation = turn.conversation
        parent = _add_kept_copy(conversation, turn) if turn.status in NEVER_SENT else turn
        branches.go_on_from(parent)
        # A page that ends at it stops offering Continue.
        Turn.objects.filter(pk=parent.pk).update(revision=conversation.revision)
        return arrive(conversation, Added(replies=add_replies(conversation, parent, models)))


def keep_failed_text(user: User, turn_id: UUID) -> Added:
    """Adds a sibling with a failed reply's text and tool results, which later requests will include."""
    with changing_turn(user, turn_id) as failed:
        if not can_keep(failed):
            raise Conflict("Only a failed reply that has some text or a tool's result can be kept.")
        return arrive(failed.conversation, Added(_add_kept_copy(failed.conversation, failed)))


def can_continue(reply: Whole[Turn]) -> bool:
    last = reply.last
    if last.status in NEVER_SENT:
        return last.has_tool_results or can_keep(last)
    return last.is_finished and ends_early(last) and any(map(_has_output, reply.pieces))


def can_keep(turn: Turn) -> bool:
    return turn.status == Status.FAILED and _has_output(turn)


def _has_output(turn: Turn) -> bool:
    return bool(turn.text.strip() or turn.files) or turn.has_tool_results


def _add_kept_copy(conversation: Conversation, reply: Turn) -> Turn:
    # What a provider blocked would get the next request blocked too.
    parts = through_last_result(reply.parts) if reply.status == Status.BLOCKED else reply.parts
    kept = add_written_turn(
        conversation, reply.parent, reply.role, parts, model=reply.model, copied_from=reply
    )
    kept.finish_reason = BROKE_OFF
    kept.save(update_fields=["finish_reason"])
    inherit_pins([kept], [reply])
    start_change_at(kept, reply.change)
    branches.replace_end(reply, kept)
    return kept
