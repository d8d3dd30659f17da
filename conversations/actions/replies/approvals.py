"""Settles the tool calls that a reply waits on: by a decision, or with a client's results."""

from collections.abc import Sequence
from uuid import UUID

from conversations.actions import limits
from conversations.actions.changes import changing_turn
from conversations.actions.replies import leases
from conversations.actions.tree.growth import Added
from conversations.core.errors import Conflict
from conversations.core.parts import ToolResult, dump_parts
from conversations.core.vocabulary import Approval, Status
from conversations.models import Turn, User
from conversations.tools.protocol import ToolOutput
from conversations.tools.running import sendable_text


def decide(user: User, turn_id: UUID, call_id: str | None, approval: Approval) -> Added:
    """With no call named, decides all that wait."""
    with changing_turn(user, turn_id) as reply:
        decided = [call.id for call in reply.calls_to_approve if call_id in (None, call.id)]
        if not decided:
            raise Conflict("That tool call is not waiting for approval.")
        reply.approvals |= dict.fromkeys(decided, approval)
        return _go_on_if_settled(user, reply)


def give_results(user: User, turn_id: UUID, results: Sequence[ToolResult]) -> Added:
    with changing_turn(user, turn_id) as reply:
        for result in results:
            if result.call_id not in (call.id for call in reply.calls_to_run):
                raise Conflict(f"The tool call {result.call_id!r} is not waiting for a result.")
            text = sendable_text(ToolOutput.saying(result.text, is_error=result.is_error))
            reply.stored_parts += dump_parts([result.model_copy(update={"text": text})])
        return _go_on_if_settled(user, reply)


def _go_on_if_settled(user: User, reply: Turn) -> Added:
    """The process that settles the last call claims the reply."""
    if not reply.calls_to_approve and not reply.calls_to_run:
        limits.check_room_for_replies(user, 1)
        reply.status = Status.STREAMING
        reply.lease_owner, reply.lease_expires_at = leases.THIS_PROCESS, leases.next_expiry()
    reply.revision = reply.conversation.revision
    reply.save()
    return Added(replies=[reply])
