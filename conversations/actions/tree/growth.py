"""Adds turns to a conversation that the caller has locked with `changing`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID, uuid4

from django.db.models import QuerySet
from django.utils import timezone

from conversations.actions import limits
from conversations.actions.files import attach_files
from conversations.actions.replies import leases
from conversations.actions.replies.requests import record_request
from conversations.actions.setups import change_row, checked_change
from conversations.actions.tree.places import choose_path
from conversations.core.branches import Node
from conversations.core.errors import Conflict, Invalid
from conversations.core.parts import Part, Text, dump_parts, files_of
from conversations.core.requests import ToolSpec
from conversations.core.rework import NO_REWORK, Rework
from conversations.core.setup_change import NO_CHANGE, Change
from conversations.core.tokens import turn_tokens
from conversations.core.vocabulary import Role, Status
from conversations.db.prepared import prepared
from conversations.models import Conversation, Source, Turn
from conversations.queries.branches import carrier_below, counted_ends
from conversations.queries.catalogue import Catalogue
from conversations.queries.paths import ends_left_out, model_of_branch, steps_to
from conversations.queries.setups import change_on
from conversations.queries.takes import branches_added_by
from conversations.queries.titles import title_from
from conversations.rendering.passages import Passage
from conversations.rendering.preview import gist_of, preview_of


@dataclass(frozen=True)
class Added:
    """What a command added. The caller starts the replies once the transaction has committed."""

    turn: Turn | None = None
    replies: list[Turn] = field(default_factory=list)

    @property
    def tip(self) -> Turn:
        """Where the person who asked goes next."""
        tip = self.replies[0] if self.replies else self.turn
        assert tip is not None
        return tip


_NO_PASSAGE = Passage()


def add_written_turn(
    conversation: Conversation,
    parent: Turn | None,
    role: str,
    parts: Sequence[Part],
    *,
    model: str = "",
    copied_from: Turn | None = None,
    passage: Passage = _NO_PASSAGE,
    asked_from: UUID | None = None,
    starts_branch: bool = False,
    rewritten_from: UUID | None = None,
) -> Turn:
    gist = gist_of(parts, passage.quote)
    if not gist:
        raise Invalid("The message is empty.")
    limits.check_text("".join(part.text for part in parts if isinstance(part, Text)), "message")
    limits.check_file_count(len(files_of(parts)))
    turn = _add_turn(
        conversation,
        parent,
        starts_branch or bool(passage.quote),
        role=role,
        status=Status.COMPLETE,
        stored_parts=dump_parts(parts),
        preview=preview_of(role, gist),
        tokens=turn_tokens(parts),
        written_by_user=role == Role.ASSISTANT and copied_from is None,
        model=model,
        copied_from=copied_from,
        quote=passage.quote,
        quote_occurrence=passage.occurrence,
        asked_from_id=asked_from,
        rewritten_from_id=rewritten_from,
        finished_at=timezone.now(),
    )
    conversation.unindexed_turns.append(turn)
    attach_files([turn])
    conversation.title = conversation.title or title_from(gist, role)
    return turn


def add_copy(
    conversation: Conversation,
    parent: Turn | None,
    original: Turn,
    *,
    left_out: bool = False,
    starts_branch: bool = False,
) -> Turn:
    """A prompt or a note that is said again, with its marks."""
    copy = add_written_turn(
        conversation, parent, original.role, original.parts, copied_from=original, starts_branch=starts_branch
    )
    inherit_marks(copy, original, left_out=left_out)
    return copy


def inherit_marks(new: Turn, original: Turn, *, left_out: bool = False) -> None:
    """An edit or a copy keeps the original's pins and sources, which an import can give to any turn."""
    if original.pinned or original.fact_id or left_out:
        new.pinned, new.fact_id, new.left_out = original.pinned, original.fact_id, left_out
        new.save(update_fields=["pinned", "fact", "left_out"])
    Source.objects.bulk_create(
        Source(note=new, turn_id=source.turn_id, turn_count=source.turn_count)
        for source in _sources_of(original.id)
    )


@prepared
def _sources_of(turn_id: UUID) -> QuerySet[Source]:
    return Source.objects.filter(note=turn_id)


def inherit_pins(replies: Sequence[Turn], pieces: Sequence[Turn]) -> None:
    """A reply that stands in for another keeps its pin, and the facts that were pinned to it."""
    facts = [piece.fact for piece in pieces if piece.fact]
    if facts[1:]:
        facts = [pieces[0].conversation.facts.create(text="\n".join(fact.text for fact in facts))]
    is_pinned = any(piece.pinned for piece in pieces)
    for reply in replies if facts or is_pinned else ():
        reply.pinned, reply.fact = is_pinned, next(iter(facts), None)
        reply.save(update_fields=["pinned", "fact"])


def add_replies(
    conversation: Conversation,
    parent: Turn | None,
    models: Sequence[str],
    *,
    change: Change = NO_CHANGE,
    this_once: Mapping[str, object] | None = None,
    client_tools: Sequence[ToolSpec] = (),
    rework: Rework = NO_REWORK,
    is_cell: bool = False,
) -> list[Turn]:
    """One leased reply per model. With no model named, the branch's own answers.

    `change` starts at these replies, and holds below them. The fields in `this_once` hold for them alone.
    """
    path = steps_to(parent.id if parent else None)
    if ends_left_out(path):
        raise Conflict(
            "The turn that this reply would follow is left out. Put it back first, from its ⋯ menu."
        )
    models = models or [model_of_branch(conversation, path)]
    limits.check_room_for_replies(conversation.owner, len(models))
    catalogue = Catalogue(conversation.owner)
    above = change_on(path)
    change = change.news_after(above)
    setup = above.then(change).applied_to(conversation.setup)
    if this_once:
        setup = checked_change(conversation.owner, setup, this_once)
    names = [*setup.tools, *(tool.name for tool in client_tools)]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise Invalid(f"Two tools are named {repeated!r}. Rename one.")
    replies, row = [], change_row(conversation, change)
    for target in map(catalogue.target, models):
        reply = _add_turn(
            conversation,
            parent,
            starts_branch=False,
            role=Role.ASSISTANT,
            status=Status.STREAMING,
            model=target.name,
            setup_change=row,
            lease_owner=leases.THIS_PROCESS,
            lease_expires_at=leases.next_expiry(),
            **rework._asdict(),
        )
        record_request(reply, setup, path, target, client_tools, is_cell=is_cell)
        replies.append(reply)
    return replies


def arrive(conversation: Conversation, added: Added) -> Added:
    """Makes the path to what was added the one that the conversation opens on."""
    conversation.chosen_root_id = choose_path(steps_to(added.tip.id))
    return added


def _add_turn(conversation: Conversation, parent: Turn | None, starts_branch: bool, **fields: Any) -> Turn:
    if parent and not parent.is_finished:
        if parent.calls_to_run:
            raise Conflict("The reply above is waiting for a script to run a tool. Wait for it, or stop it.")
        if parent.status == Status.WAITING:
            raise Conflict(
                "The reply above is waiting on a tool call. Approve it, deny it, or stop the reply."
            )
        raise Conflict("The reply above is still being written. Wait for it, or stop it.")
    limits.check_turn_count(conversation.turn_count + 1)
    turn_id = uuid4()
    is_reply = fields["role"] == Role.ASSISTANT
    _count_in(conversation, Node(turn_id, parent.id if parent else None, bool(fields.get("quote")), is_reply))
    conversation.last_sequence += 1
    conversation.active_at = timezone.now()
    conversation.archived = False
    turn = Turn.objects.create(
        id=turn_id,
        branch_id=parent.branch_id if parent and not (starts_branch or carrier_below(parent)) else turn_id,
        conversation=conversation,
        parent=parent,
        sequence=conversation.last_sequence,
        depth=parent.depth + 1 if parent else 0,
        revision=conversation.revision,
        **fields,
    )
    if parent and turn.quote:
        # The passage now links to this turn.
        Turn.objects.filter(pk=parent.id).update(revision=conversation.revision)
    return turn


def _count_in(conversation: Conversation, node: Node[UUID]) -> None:
    is_below_an_end = bool(node.parent_id and not node.is_side_question and counted_ends([node.parent_id]))
    conversation.branches_without_takes += branches_added_by(
        conversation, node, is_below_an_end=is_below_an_end
    )
    conversation.branch_count += not is_below_an_end
    conversation.turn_count += 1
