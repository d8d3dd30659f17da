"""Branch names and the mark of the main line, and how they keep up with their branch."""

from collections import Counter
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from conversations.actions import limits
from conversations.actions.changes import changing, changing_turn
from conversations.core.errors import Invalid
from conversations.core.vocabulary import Role
from conversations.db.bulk import update_all
from conversations.db.prepared import prepared
from conversations.models import BranchLabel, PruneBatch, Source, Turn, User
from conversations.models.branches import BRANCH_NAME_LENGTH
from conversations.queries import access
from conversations.queries.paths import has_children, path_to


def name_branch(user: User, turn_id: UUID, name: str) -> Turn:
    """A blank name removes the one that is there."""
    limits.check_text(name, "name")
    name = " ".join(name.split())
    if len(name) > BRANCH_NAME_LENGTH:
        raise Invalid(f"A branch's name has at most {BRANCH_NAME_LENGTH} characters.")
    with changing_turn(user, turn_id) as tip:
        conversation = tip.conversation
        tip.labels.filter(is_main=False).delete()
        if name:
            conversation.labels.create(tip=tip, name=name)
        # A note shows the names of the branches that it came from.
        notes = Source.objects.filter(note__conversation=conversation).values("note")
        Turn.objects.filter(pk__in=notes).update(revision=conversation.revision)
        return tip


def set_main_line(user: User, conversation_id: UUID, turn_id: UUID | None) -> None:
    with changing(user, conversation_id) as conversation:
        conversation.labels.filter(is_main=True).delete()
        if turn_id:
            conversation.labels.create(tip=access.turn_in(conversation, turn_id), is_main=True)


def follow_to(new: Turn) -> None:
    """A side question leaves its branch, so it takes nothing along."""
    if new.parent_id and not new.quote and _any_label_in(new.conversation_id):
        BranchLabel.objects.filter(tip=new.parent_id).update(tip=new, has_followed=True)


def take_from_siblings(reply: Turn, *, replaced: Turn | None = None) -> None:
    """Until one is answered, a prompt's replies are versions of one tip. The one in use has the labels."""
    is_reply = reply.role == Role.ASSISTANT and reply.parent_id
    if is_reply and _any_label_in(reply.conversation_id) and not has_children(reply.id):
        loose = Q(has_followed=True) | Q(tip=replaced)
        taken = BranchLabel.objects.filter(loose, tip__in=_versions_of(reply))
        if reply.labels.filter(is_main=False).exists():
            taken = taken.filter(is_main=True)
        taken.update(tip=reply, has_followed=True)


def moves_out_of(batch: PruneBatch) -> dict[BranchLabel, Turn]:
    """A branch that only loses its end keeps its labels. One that goes whole takes them into the trash."""
    labels = BranchLabel.objects.filter(conversation=batch.conversation_id).select_related("tip")
    heirs = {label: _heir_of(label, batch) for label in labels if label.tip.prune_batch_id == batch.pk}
    claims = Counter((heir, label.is_main) for label, heir in heirs.items())
    # What several named branches shared is none of them.
    return {
        label: heir
        for label, heir in heirs.items()
        if heir and claims[heir, label.is_main] == 1 and not heir.labels.filter(is_main=label.is_main)
    }


def move(heirs: Mapping[BranchLabel, Turn]) -> list[list[object]]:
    """Returns what `move_back_into` needs."""
    update_all(BranchLabel, "tip", {label.pk: heir.id for label, heir in heirs.items()})
    return [[label.pk, str(label.tip_id), str(heir.id)] for label, heir in heirs.items()]


def move_back_into(batch: PruneBatch) -> None:
    """A label that has moved on since then stays where it is."""
    for label_id, old_tip_id, heir_id in batch.moved_labels:
        if Turn.objects.present().filter(pk=old_tip_id).exists():
            BranchLabel.objects.filter(pk=label_id, tip=heir_id).update(tip=old_tip_id)


def _heir_of(label: BranchLabel, batch: PruneBatch) -> Turn | None:
    survivor = path_to(label.tip_id).exclude(prune_batch=batch).last()
    if survivor and not survivor.children.unpruned().exclude(prune_batch=batch).exists():
        lost = survivor.children.filter(prune_batch=batch).values_list("quote", flat=True)
        # Where a branch forked off, or began as a side question, the turns above were never its own.
        return survivor if label.is_main or list(lost) == [""] else None
    if label.has_followed and label.tip.role == Role.ASSISTANT:
        return _versions_of(label.tip, without=batch).order_by("sequence").last()
    return None


def _versions_of(reply: Turn, without: PruneBatch | None = None) -> QuerySet[Turn]:
    turns = Turn.objects.unpruned().exclude(prune_batch=without) if without else Turn.objects.unpruned()
    siblings = turns.filter(parent=reply.parent_id, parent__isnull=False, role=Role.ASSISTANT)
    return siblings.exclude(Exists(turns.filter(parent=OuterRef("pk"))))


@prepared
def _any_label_in(conversation_id: UUID) -> QuerySet[BranchLabel, Any]:
    return BranchLabel.objects.filter(conversation=conversation_id).order_by().values_list("pk")[:1]
