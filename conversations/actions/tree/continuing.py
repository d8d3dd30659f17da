"""Continue, and Keep this text: what can be done with a reply from its end."""

from collections.abc import Sequence
from uuid import UUID

from conversations.actions.changes import changing_turn
from conversations.actions.setups import start_change_at
from conversations.actions.tree import branches
from conversations.actions.tree.growth import Added, add_replies, add_written_turn, arrive, inherit_pins
from conversations.core.errors import Conflict
from conversations.core.parts import Part, through_last_result
from conversations.core.reply import Whole, ends_early
from conversations.core.rework import Rework
from conversations.core.vocabulary import BROKE_OFF, NEVER_SENT, Role, Status
from conversations.models import Turn, User
from conversations.queries.replies import whole_through
from conversations.queries.setups import change_on


def continue_reply(user: User, turn_id: UUID, *, models: Sequence[str] = ()) -> Added:
    """A failed or blocked reply is never sent, so it goes on below a kept copy. No tool is run again."""
    with changing_turn(user, turn_id) as turn:
        check_is_finished_reply(turn)
        if not _has_something_to_continue(whole_through(turn)):
            raise Conflict("Only a reply that has some text or a tool's result can be continued.")
        conversation = turn.conversation
        parent = _keep_what_arrived(turn) if turn.status in NEVER_SENT else turn
        branches.go_on_from(parent)
        # A page that ends at it stops offering Continue.
        Turn.objects.filter(pk=parent.pk).update(revision=conversation.revision)
        return arrive(conversation, Added(replies=add_replies(conversation, parent, models)))


def keep_failed_text(user: User, turn_id: UUID) -> Added:
    """Adds a sibling with a failed reply's text and tool results, which later requests will include."""
    with changing_turn(user, turn_id) as failed:
        if not can_keep(failed):
            raise Conflict("Only a failed reply that has some text or a tool's result can be kept.")
        return arrive(failed.conversation, Added(_keep_what_arrived(failed)))


def check_is_finished_reply(turn: Turn) -> None:
    if turn.role != Role.ASSISTANT:
        raise Conflict("Only a reply can be continued.")
    if not turn.is_finished:
        raise Conflict("This reply has not ended. Wait for it, or stop it.")


def can_continue(reply: Whole[Turn]) -> bool:
    """Whether a page offers it unasked."""
    return reply.last.is_finished and ends_early(reply.last) and _has_something_to_continue(reply)


def can_keep(turn: Turn) -> bool:
    return turn.status == Status.FAILED and _has_output(turn)


def add_kept_copy(pieces: Sequence[Turn], parts: Sequence[Part], finish_reason: str) -> Turn:
    """A sibling of the first piece, which stands in for them all and holds only these parts."""
    first = pieces[0]
    kept = add_written_turn(
        first.conversation, first.parent, first.role, parts, model=first.model, copied_from=first
    )
    own = {"finish_reason": finish_reason, "written_by_user": first.written_by_user}
    vars(kept).update(fields := own | Rework.of(first)._asdict())
    kept.save(update_fields=list(fields))
    inherit_pins([kept], pieces)
    start_change_at(kept, change_on(pieces))
    branches.replace_end(first, kept)
    return kept


def _has_something_to_continue(reply: Whole[Turn]) -> bool:
    last = reply.last
    if last.status in NEVER_SENT:
        return last.has_tool_results or can_keep(last)
    return any(map(_has_output, reply.pieces))


def _has_output(turn: Turn) -> bool:
    return bool(turn.text.strip() or turn.files) or turn.has_tool_results


def _keep_what_arrived(reply: Turn) -> Turn:
    # What a provider blocked would get the next request blocked too.
    parts = through_last_result(reply.parts) if reply.status == Status.BLOCKED else reply.parts
    return add_kept_copy([reply], parts, BROKE_OFF)
