"""Fills one cell of an experiment. Its conversation must be `changing`."""

from itertools import pairwise
from uuid import UUID

from conversations.actions.limits import room_for_cells
from conversations.actions.tree import branches
from conversations.actions.tree.experiment_rows import forget_copied_messages
from conversations.actions.tree.growth import add_copy, add_replies, add_written_turn, inherit_pins
from conversations.actions.tree.places import choose
from conversations.core.experiments import title_of_variant
from conversations.core.parts import Text
from conversations.core.setup_change import Change, stated
from conversations.core.vocabulary import UNFINISHED, Role, Status
from conversations.db.bulk import insert_all
from conversations.db.prepared import Update, prepared_update
from conversations.models import Cell, Conversation, ExperimentRow, Turn, Variant
from conversations.models.branches import BRANCH_NAME_LENGTH
from conversations.queries.experiment_setups import holding_setup, setup_of, setups_sent
from conversations.queries.experiments import (
    base_of,
    check_has_prompt,
    prompts_of,
)
from conversations.queries.paths import steps_to
from conversations.queries.replays import versions_since
from conversations.queries.setups import change_on


def branch_name_of(variant: Variant) -> str:
    return title_of_variant(variant.name, variant.model)[:BRANCH_NAME_LENGTH].strip()


def ask(conversation: Conversation, variant: Variant, row: ExperimentRow, above: Turn | None) -> list[Turn]:
    if not room_for_cells(conversation.owner_id):
        return []
    above = above or base_of(variant.experiment)
    said = _copy_prompts(conversation, variant, row, above)
    reply = _add_reply(conversation, variant, said[-1], row.change.then(variant.change))
    if row.pinned_ids:
        inherit_pins([reply], list(conversation.turns.filter(pk__in=row.pinned_ids).order_by("depth")))
    # A later row starts a branch too, if its person has gone on from the column in the chat.
    if said[0].branch_id == said[0].id:
        conversation.labels.create(turn=said[0], name=branch_name_of(variant))
    # The forks above keep their choice, and so does one that its person has made below the column's end.
    end = [above] if above and row.position and not above.chosen_child_id else []
    for parent, child in pairwise([*end, *said, reply]):
        choose(parent.id, child.id)
    if variant.must_ask_again:
        variant.cells.filter(row__gte=row.position).delete()
    turn_ids, follows_id = [str(turn.id) for turn in said], above.id if above else None
    _put(
        variant,
        Cell(reply=reply, variant=variant, row=row.position, turn_ids=turn_ids, follows_id=follows_id),
    )
    if row.text:
        forget_copied_messages(variant.experiment_id)
    return [reply]


def ask_again(conversation: Conversation, variant: Variant, cell: Cell, broken: Turn) -> list[Turn]:
    if not room_for_cells(conversation.owner_id):
        return []
    reply = _add_reply(conversation, variant, broken.parent, broken.change)
    inherit_pins([reply], [broken])
    branches.replace_end(broken, reply)
    assert broken.parent_id
    choose(broken.parent_id, reply.id)
    _refill(variant, cell, reply)
    return [reply]


def take_over_a_good_take(conversation: Conversation, variant: Variant, cell: Cell, broken: Turn) -> bool:
    """Its person may already have got an answer in the chat, from the same model and setup."""
    if good := _stand_ins(conversation, variant, broken):
        _refill(variant, cell, good[-1])
    return bool(good)


def _copy_prompts(
    conversation: Conversation, variant: Variant, row: ExperimentRow, parent: Turn | None
) -> list[Turn]:
    originals = prompts_of(variant.experiment_id, [row])[row.position]
    if row.text and not originals:
        pruned = Turn.objects.filter(pk__in=row.turn_ids).first()
        turn = add_written_turn(conversation, parent, Role.USER, [Text(text=row.text)], copied_from=pruned)
        if pruned is None:
            ExperimentRow.objects.filter(pk=row.pk).update(turn_ids=[str(turn.id)])
        return [turn]
    check_has_prompt(row, originals)
    copies: list[Turn] = []
    for at, original in enumerate(originals):
        # A column never carries on the branch that it parts from, even if the rest of that has been pruned.
        is_first = row.position == at == 0
        parent = add_copy(conversation, parent, original, left_out=at in row.left_out, starts_branch=is_first)
        copies.append(parent)
    return copies


def _add_reply(conversation: Conversation, variant: Variant, parent: Turn | None, change: Change) -> Turn:
    change = holding_setup(conversation, variant, parent, change)
    return add_replies(conversation, parent, [variant.model], change=change, is_cell=True)[0]


def _stand_ins(conversation: Conversation, variant: Variant, broken: Turn) -> list[Turn]:
    takes = [take for take in versions_since(broken) if take != broken and _could_stand_in(take, broken)]
    if not takes:
        return []
    # A take in the chat follows the conversation's setup as it was by then.
    own = stated(setup_of(conversation, variant, change_on(steps_to(broken.id))))
    sent = setups_sent([take.id for take in takes])
    return [take for take in takes if take.id in sent and stated(sent[take.id]) == own]


def _could_stand_in(take: Turn, broken: Turn) -> bool:
    is_alike = (take.model, take.setup_change_id) == (broken.model, broken.setup_change_id)
    is_its_own = not (take.written_by_user or take.instruction or take.copied_from_id or take.stop_requested)
    return is_alike and is_its_own and take.status in (Status.COMPLETE, *UNFINISHED)


def _refill(variant: Variant, cell: Cell, reply: Turn) -> None:
    variant.cells.filter(row__gte=cell.row).delete()
    cell.reply, cell.is_picked, cell.is_second_try = reply, False, not variant.must_ask_again
    _put(variant, cell)


def _put(variant: Variant, cell: Cell) -> None:
    insert_all([cell])
    variant.tip_id, variant.must_ask_again = cell.reply_id, False
    _move_tip(variant.id, cell.reply_id)


@prepared_update
def _move_tip(variant_id: UUID, reply_id: UUID) -> Update:
    return Variant.objects.filter(pk=variant_id), {"tip_id": reply_id, "must_ask_again": False}
