"""Copies the rest of a branch below an edit or a rewritten take, with no model call.

The edit is stored at once, so its words are safe. Many copies take a job, and are hidden until the last.
"""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from uuid import UUID, uuid4

from django.db import transaction

from conversations.actions import jobs, limits
from conversations.actions.changes import changing_turn, reshaping
from conversations.actions.job_steps import Run
from conversations.actions.locks import lock_conversation, lock_user
from conversations.actions.setups import change_row, checked_for_branch, start_change_at
from conversations.actions.tree import branches
from conversations.actions.tree.copies import id_of_copy, store_copies
from conversations.actions.tree.edits import add_edit
from conversations.actions.tree.growth import Added, arrive
from conversations.actions.tree.unmarking import show_for_good
from conversations.core.batches import batches, is_light
from conversations.core.branches import Node, branch_ids, carriers, ends_added
from conversations.core.errors import Conflict, Invalid
from conversations.core.reply import Whole, ends_early
from conversations.core.setup_change import NO_CHANGE, Change
from conversations.core.takes import branches_added
from conversations.core.vocabulary import BROKE_OFF, CUT_SHORT, Role
from conversations.db.bulk import update_all
from conversations.models import BranchLabel, Job, PruneBatch, Turn, User
from conversations.queries import access
from conversations.queries.branches import counted_ends, labels_in, name_of
from conversations.queries.carrying import can_be_followed, left_behind_by
from conversations.queries.paths import path_to
from conversations.queries.pruning import links_of
from conversations.queries.replies import last_piece_towards, whole_through
from conversations.queries.setups import change_on
from conversations.queries.takes import turns_around

_TURNS_AT_ONCE = 100
_LONGEST_WAIT_SECONDS = 20


@transaction.atomic
def edit_and_keep(
    user: User,
    turn_id: UUID,
    text: str,
    last_id: UUID,
    *,
    without_files: Sequence[str] = (),
    uploads: Sequence[UUID] = (),
    whole: bool = False,
    setup: Change = NO_CHANGE,
) -> Added:
    """Carries over what follows the turn, down to `last_id`. `last_carried` then finds the new end."""
    with changing_turn(user, turn_id) as turn:
        conversation, edited = turn.conversation, whole_through(turn) if whole else Whole([turn])
        sizes = _sizes_below(turn, access.turn_in(conversation, last_id))
        limits.check_turn_count(conversation.turn_count + 1 + len(sizes))
        new = add_edit(user, edited, text, without_files, uploads)
        start_change_at(new, change_on(edited.pieces).then(checked_for_branch(conversation, setup)))
        _keep_standing(new, edited, is_continued=_is_continued(turn, last_id))
        if not sizes:
            branches.replace_end(edited.first, new)
            return arrive(conversation, Added(new))
    _carry(new, sizes, setup.names, original=edited.first.id, above=turn.id, last=last_id, home=new.id)
    return Added(new)


@transaction.atomic
def keep_following(user: User, turn_id: UUID, last_id: UUID | None = None) -> Added:
    """Carries below a take what follows another, down to `last_id`. By default, what it left behind."""
    with changing_turn(user, turn_id) as turn:
        conversation, take = turn.conversation, whole_through(turn)
        if not can_be_followed(turn):
            raise Conflict("What followed can be kept only below a reply that has ended, and did not fail.")
        if not counted_ends([turn.id]):
            raise Conflict("This take already has turns after it. Open the end of its branch to see them.")
        last = access.turn_in(conversation, last_id or _end_left_behind(take))
        takes = path_to(last.id).filter(parent=take.first.parent_id, role=Role.ASSISTANT)
        original = takes.first()
        above = original and last_piece_towards(original, last.id)
        if original is None or above is None or above == last or above in take.pieces:
            raise Invalid("The turn in keep_through does not follow another take of this reply.")
        sizes = _sizes_below(above, last)
        limits.check_turn_count(conversation.turn_count + len(sizes))
        branches.go_on_from(turn)
    # Earlier copies below this take may be in the trash, so these get ids of their own.
    _carry(turn, sizes, (), original=original.id, above=above.id, last=last.id, home=uuid4())
    return Added(turn)


def _end_left_behind(take: Whole[Turn]) -> UUID:
    if end_id := left_behind_by(take):
        return end_id
    raise Conflict("This reply was not rewritten from a take that has turns after it.")


def _carry(edit: Turn, sizes: Sequence[int], own_setup_fields: Sequence[str], **ids: UUID) -> None:
    """`edit` gets the copies, whose ids follow from `home`. `_Rest` explains the other turns."""
    conversation = edit.conversation
    state: dict[str, object] = {name: str(key) for name, key in (ids | {"edit": edit.id}).items()}
    state["own_setup_fields"] = own_setup_fields
    job = Job(
        kind=jobs.Kind.CARRY, owner_id=conversation.owner_id, conversation_id=conversation.id, state=state
    )
    if len(sizes) <= _TURNS_AT_ONCE and is_light(sum(sizes)):
        jobs.do_at_once(job)
    else:
        state["batch"] = conversation.prune_batches.create(stage=PruneBatch.Stage.ARRIVING).pk
        jobs.do_after_commit(job)


def last_carried(user: User, edit: Turn, last_id: UUID) -> Turn:
    """A command that is sent again can get here while the first is still copying."""
    wait_for_copies(edit)
    copy_id = id_of_copy(edit.id, last_id)
    return access.own_turn(user, copy_id if Turn.objects.filter(pk=copy_id).exists() else edit.id)


def wait_for_copies(edit: Turn) -> None:
    jobs.wait_for(Job.objects.filter(kind=jobs.Kind.CARRY, state__edit=str(edit.id)), _LONGEST_WAIT_SECONDS)


def carry_in_steps(run: Run) -> None:
    """The conversation is busy, so what is read here stays true."""
    edit, original, above = (Turn.objects.get(pk=run.state[name]) for name in ("edit", "original", "above"))
    last_id, home_id = UUID(run.state["last"]), UUID(run.state["home"])
    rest = _Rest(edit, original, above, last_id, home_id, run.state["own_setup_fields"])
    batch = PruneBatch.objects.filter(pk=run.state.get("batch")).first()
    done = batch.turns.count() if batch else 0
    for some in batches(rest.links[done:], lambda link: link.tokens, _TURNS_AT_ONCE):
        with run.step():
            lock_user(edit.conversation.owner_id)
            lock_conversation(edit.conversation_id)
            rest.copy([link.id for link in some], batch)
    added = branches_added(turns_around(edit.conversation_id, rest.nodes), rest.nodes)
    with run.step(), reshaping(edit.conversation.owner_id, edit.conversation_id) as conversation:
        if batch:
            show_for_good(batch)
        rest.move_labels()
        conversation.last_sequence += len(rest.nodes)
        conversation.turn_count += len(rest.nodes)
        conversation.branch_count += ends_added(rest.nodes, [edit.id])
        conversation.branches_without_takes += added
        conversation.is_busy = False
        Turn.objects.filter(pk=edit.id).update(
            chosen_child_id=rest.nodes[0].id, revision=conversation.revision
        )
        arrive(conversation, Added(edit))
        run.end()


class _Rest:
    """The turns below `above`, which is the last piece of what was edited, and where their copies go."""

    def __init__(
        self,
        edit: Turn,
        original: Turn,
        above: Turn,
        last_id: UUID,
        home_id: UUID,
        own_setup_fields: Sequence[str],
    ) -> None:
        """As in a replay, the fields of the setup that the edit was given hold to the end."""
        self._edit, self._above, self._own_setup_fields = edit, above, own_setup_fields
        path = links_of(path_to(last_id).filter(depth__gte=original.depth))
        piece_count = above.depth - original.depth + 1
        pieces, self.links = path[:piece_count], path[piece_count:]
        self._ids: Mapping[UUID | None, UUID] = {
            **{link.id: edit.id for link in pieces},
            **{link.id: id_of_copy(home_id, link.id) for link in self.links},
        }
        self.nodes = [
            link.node._replace(id=self._ids[link.id], parent_id=self._ids[link.parent_id])
            for link in self.links
        ]
        self._children = {node.parent_id: node.id for node in self.nodes}
        # A branch that ends at an earlier piece of the edited reply has no copy.
        ends = {above.id, *(link.id for link in self.links)}
        self._labels = [label for label in labels_in(edit.conversation_id) if label.end_id in ends]
        marked = {self._ids[label.end_id]: label.is_main for label in self._labels}
        carrying = carriers([Node(edit.id, None, False), *self.nodes], marked)
        self._branch_ids = branch_ids(self.nodes, carrying, {edit.id: edit.branch_id})
        later_pieces = takewhile(lambda node: node.is_reply and edit.role == Role.ASSISTANT, self.nodes)
        self._read_with_edit = {node.id for node in later_pieces}

    def copy(self, turn_ids: Sequence[UUID], batch: PruneBatch | None) -> None:
        """No model was asked for a copy, so it has no calls or request. Ratings and summaries stay behind."""
        turns, edit = list(Turn.objects.filter(pk__in=turn_ids).order_by("depth")), self._edit
        for turn in turns:
            distance = turn.depth - self._above.depth
            turn.copied_from_id, turn.id = turn.id, self._ids[turn.id]
            turn.conversation, turn.parent_id = edit.conversation, self._ids[turn.parent_id]
            turn.depth, turn.sequence = edit.depth + distance, edit.conversation.last_sequence + distance
            turn.branch_id, turn.chosen_child_id = self._branch_ids[turn.id], self._children.get(turn.id)
            turn.asked_from_id = self._ids.get(turn.asked_from_id, turn.asked_from_id)
            turn.revision, turn.prune_batch, turn.is_carried = edit.conversation.revision, batch, True
            turn.stored_cycles, turn.rating, turn.import_key = [], "", None
            if self._own_setup_fields and turn.setup_change_id:
                turn.setup_change = change_row(edit.conversation, turn.change.without(self._own_setup_fields))
        store_copies(turns, read_otherwise=self._read_with_edit)

    def move_labels(self) -> None:
        """Where a branch was carried to its end, its name and the main line go to the corrected one."""
        held = BranchLabel.objects.filter(turn__in=[label.turn_id for label in self._labels])
        moves = {label.pk: self._ids.get(label.turn_id, self._edit.id) for label in held}
        if name_of(self._edit):
            # A take that was given a name keeps it.
            names = held.filter(is_main=False).values_list("pk", flat=True)
            for key in names:
                if self._branch_ids[moves[key]] == self._edit.branch_id:
                    del moves[key]
        update_all(BranchLabel, "turn", moves)


def _sizes_below(turn: Turn, last: Turn) -> list[int]:
    """In tokens, of each turn to carry."""
    path = list(path_to(last.id).filter(depth__gte=turn.depth).values_list("id", "tokens"))
    if not path or path[0][0] != turn.id:
        raise Invalid("The turn in keep_through is not below the edited turn. Name the end of its branch.")
    if not last.is_finished:
        raise Conflict("The last reply on this branch is still being written. Wait for it, or stop it.")
    return [tokens for _, tokens in path[1:]]


def _is_continued(turn: Turn, last_id: UUID) -> bool:
    later_piece = path_to(last_id).filter(parent=turn, role=Role.ASSISTANT)
    return turn.role == Role.ASSISTANT and later_piece.exists()


def _keep_standing(new: Turn, edited: Whole[Turn], *, is_continued: bool) -> None:
    """A correction changes only words. A piece that was cut still joins the next one in mid-sentence."""
    new.starred = any(piece.starred for piece in edited.pieces)
    new.left_out = edited.last.left_out
    if is_continued and ends_early(last := edited.last):
        new.finish_reason = last.finish_reason if last.finish_reason in CUT_SHORT else BROKE_OFF
    new.save(update_fields=["starred", "left_out", "finish_reason"])
