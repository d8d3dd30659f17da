"""Adds turns to a conversation that the caller has locked with `changing`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils import timezone

from conversations.actions import limits
from conversations.actions.files import attach_files
from conversations.actions.replies import leases
from conversations.actions.replies.requests import record_request
from conversations.actions.tree import labels
from conversations.actions.tree.places import choose_path
from conversations.core.errors import Conflict, Invalid
from conversations.core.parts import Part, Text, dump_parts, files_of
from conversations.core.requests import ToolSpec
from conversations.core.setup import Setup
from conversations.core.tokens import turn_tokens
from conversations.core.vocabulary import Role, Status
from conversations.models import Conversation, Source, Turn
from conversations.queries.catalogue import Catalogue
from conversations.queries.paths import ends_left_out, has_children, model_of_branch, steps_to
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
) -> Turn:
    gist = gist_of(parts, passage.quote)
    if not gist:
        raise Invalid("The message is empty.")
    limits.check_text("".join(part.text for part in parts if isinstance(part, Text)), "message")
    limits.check_file_count(len(files_of(parts)))
    turn = _add_turn(
        conversation,
        parent,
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
        finished_at=timezone.now(),
    )
    conversation.unindexed_turns.append(turn)
    attach_files([turn])
    conversation.title = conversation.title or title_from(gist, role)
    return turn


def inherit_marks(new: Turn, original: Turn, *, left_out: bool = False) -> None:
    """An edit or a copy keeps the original's pins, and a note its sources."""
    new.pinned, new.fact_id, new.left_out = original.pinned, original.fact_id, left_out
    new.save(update_fields=["pinned", "fact", "left_out"])
    Source.objects.bulk_create(
        Source(note=new, turn_id=source.turn_id, turn_count=source.turn_count)
        for source in original.sources.all()
    )


def add_replies(
    conversation: Conversation,
    parent: Turn | None,
    models: Sequence[str],
    *,
    setup: Setup | None = None,
    client_tools: Sequence[ToolSpec] = (),
) -> list[Turn]:
    """One leased reply per model. With no model named, the branch's own answers.

    `setup` holds for these replies alone, in place of the conversation's.
    """
    path = steps_to(parent.id if parent else None)
    if ends_left_out(path):
        raise Conflict(
            "The turn that this reply would follow is left out. Put it back first, from its ⋯ menu."
        )
    models = models or [model_of_branch(conversation, path)]
    limits.check_room_for_replies(conversation.owner, len(models))
    catalogue = Catalogue(conversation.owner)
    replies = []
    for target in map(catalogue.target, models):
        reply = _add_turn(
            conversation,
            parent,
            role=Role.ASSISTANT,
            status=Status.STREAMING,
            model=target.name,
            lease_owner=leases.THIS_PROCESS,
            lease_expires_at=leases.next_expiry(),
        )
        record_request(reply, setup or conversation.setup, path, target, client_tools)
        replies.append(reply)
    return replies


def arrive(conversation: Conversation, added: Added) -> Added:
    """Makes the path to what was added the one that the conversation opens on."""
    conversation.chosen_root_id = choose_path(steps_to(added.tip.id))
    return added


def _add_turn(conversation: Conversation, parent: Turn | None, **fields: Any) -> Turn:
    if parent and not parent.is_finished:
        if parent.calls_to_run:
            raise Conflict("The reply above is waiting for a script to run a tool. Wait for it, or stop it.")
        if parent.status == Status.WAITING:
            raise Conflict(
                "The reply above is waiting on a tool call. Approve it, deny it, or stop the reply."
            )
        raise Conflict("The reply above is still being written. Wait for it, or stop it.")
    limits.check_turn_count(conversation.turn_count + 1)
    if parent is None or has_children(parent.id):
        conversation.branch_count += 1
    conversation.turn_count += 1
    conversation.last_sequence += 1
    conversation.active_at = timezone.now()
    conversation.archived = False
    turn = Turn.objects.create(
        conversation=conversation,
        parent=parent,
        sequence=conversation.last_sequence,
        depth=parent.depth + 1 if parent else 0,
        revision=conversation.revision,
        **fields,
    )
    labels.follow_to(turn)
    if parent and turn.quote:
        # The passage now links to this turn.
        Turn.objects.filter(pk=parent.id).update(revision=conversation.revision)
    return turn
