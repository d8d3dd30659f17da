"""Branch names and the mark of the main line, and what a prune does to them."""

from collections.abc import Mapping
from uuid import UUID

from conversations.actions import limits
from conversations.actions.changes import changing, changing_turn
from conversations.actions.tree.branches import end_branch_at, is_take
from conversations.core.errors import Invalid
from conversations.core.vocabulary import Role
from conversations.db.bulk import update_all
from conversations.models import BranchLabel, PruneBatch, Source, Turn, User
from conversations.models.branches import BRANCH_NAME_LENGTH
from conversations.models.turns import is_unpruned
from conversations.queries import access
from conversations.queries.branches import carrier_below, end_of, labels_on, name_of, turns_on


def name_branch(user: User, turn_id: UUID, name: str, *, whole: bool = False) -> Turn:
    """Names the branch that ends at this turn, or with `whole`, the one that it is on. Blank unnames it."""
    limits.check_text(name, "name")
    name = " ".join(name.split())
    if len(name) > BRANCH_NAME_LENGTH:
        raise Invalid(f"A branch's name has at most {BRANCH_NAME_LENGTH} characters.")
    with changing_turn(user, turn_id) as turn:
        conversation = turn.conversation
        if name:
            end = _end_to_mark(turn, whole)
            if not labels_on(end.branch_id).filter(is_main=False).update(name=name):
                conversation.labels.create(turn=end, name=name)
        elif whole or not carrier_below(turn):
            labels_on(turn.branch_id).filter(is_main=False).delete()
        # A note shows the names of the branches that it came from.
        notes = Source.objects.filter(note__conversation=conversation).values("note")
        Turn.objects.filter(pk__in=notes).update(revision=conversation.revision)
        return turn


def set_main_line(user: User, conversation_id: UUID, turn_id: UUID | None, *, whole: bool = False) -> None:
    with changing(user, conversation_id) as conversation:
        conversation.labels.filter(is_main=True).delete()
        if turn_id:
            end = _end_to_mark(access.turn_in(conversation, turn_id), whole)
            conversation.labels.create(turn=end, is_main=True)


def moves_for(batch: PruneBatch, *, keeps_one_path: bool) -> dict[BranchLabel, Turn]:
    """The turn that each label holds once these marked turns are pruned. On one of them, it goes too."""
    labels = BranchLabel.objects.filter(is_unpruned("turn__"), conversation=batch.conversation_id)
    moves = {}
    for label in labels.select_related("turn"):
        cut = turns_on(label.turn.branch_id).filter(prune_batch=batch).order_by("depth").first()
        if cut is None or cut.parent is None:
            continue
        is_main = labels_on(cut.branch_id).filter(is_main=True).exists()
        if cut.starts_branch:
            if is_main and _leaves_a_bare_trunk(cut, batch) and (label.is_main or not name_of(cut.parent)):
                moves[label] = cut.parent
        elif take := _take_to_follow(cut, batch, wants_name=not label.is_main):
            was_given_to_it = label.turn.depth >= cut.depth and not label.is_held_by_choice
            moves[label] = cut if was_given_to_it and not is_main else take
        elif _was_shared(cut) and (keeps_one_path or not is_main):
            moves[label] = cut
        elif label.turn.depth >= cut.depth:
            moves[label] = cut.parent
    return moves


def move(moves: Mapping[BranchLabel, Turn]) -> list[list[object]]:
    """Returns what `move_back_into` needs."""
    update_all(BranchLabel, "turn", {label.pk: turn.id for label, turn in moves.items()})
    return [[label.pk, str(label.turn_id), str(turn.id)] for label, turn in moves.items()]


def move_back_into(batch: PruneBatch) -> None:
    """A label whose branch has gone on without the restored turns stays with it."""
    for label_id, old_id, new_id in batch.moved_labels:
        label = BranchLabel.objects.filter(pk=label_id, turn=new_id).first()
        old = Turn.objects.unpruned().filter(pk=old_id).first()
        if label is None or old is None:
            continue
        is_same_branch = old.branch_id == label.turn.branch_id
        is_unused_take = (
            label.turn.starts_branch and is_take(label.turn) and (label.is_main or not name_of(old))
        )
        forked_from_here = label.turn.children.filter(pk=old.branch_id).exists()
        is_bare_trunk = forked_from_here and not carrier_below(label.turn)
        if is_same_branch or is_unused_take or is_bare_trunk:
            BranchLabel.objects.filter(pk=label_id).update(turn=old)


def _end_to_mark(turn: Turn, whole: bool) -> Turn:
    if whole:
        return end_of(turn)
    end_branch_at(turn)
    return turn


def _take_to_follow(cut: Turn, batch: PruneBatch, wants_name: bool) -> Turn | None:
    """If a branch loses only its last reply or note, another version of that can be its end."""
    if cut.role == Role.USER or cut.parent is None or not is_take(cut):
        return None
    versions = cut.parent.children.unpruned().filter(role=cut.role).exclude(prune_batch=batch)
    takes = filter(is_take, versions.order_by("-sequence"))
    return next((take for take in takes if not (wants_name and name_of(take))), None)


def _leaves_a_bare_trunk(cut: Turn, batch: PruneBatch) -> bool:
    """This fork was all that went on from its parent, which stays, and is then what is left of it."""
    assert cut.parent
    if cut.quote or cut.parent.prune_batch_id == batch.pk:
        return False
    return not cut.parent.children.unpruned().exclude(prune_batch=batch).exists()


def _was_shared(cut: Turn) -> bool:
    """Another branch forks from what would be left, which then has nothing of its own."""
    above_forks = turns_on(cut.branch_id).filter(depth__gte=cut.depth - 1)
    forks = Turn.objects.unpruned().filter(parent__in=above_forks, quote="").exclude(branch_id=cut.branch_id)
    return any(fork.role != Role.ASSISTANT or not is_take(fork) for fork in forks.defer("stored_parts"))
