"""An edit is a sibling of the turn that it rewords."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction

from conversations.actions.changes import changing_turn
from conversations.actions.files import uploads_for
from conversations.actions.setups import checked_for_branch, start_change_at
from conversations.actions.tree import branches, replays
from conversations.actions.tree.growth import (
    Added,
    add_replies,
    add_written_turn,
    arrive,
    inherit_marks,
    inherit_pins,
)
from conversations.core.errors import Invalid
from conversations.core.parts import File
from conversations.core.reply import Whole
from conversations.core.rewording import reworded
from conversations.core.setup_change import NO_CHANGE, Change
from conversations.core.text import as_quotation
from conversations.core.vocabulary import Role, Status
from conversations.models import Turn, User
from conversations.queries import access
from conversations.queries.paths import ids_to, models_asked_about, opened_child, path_to
from conversations.queries.replies import last_piece_towards, whole_around, whole_through
from conversations.queries.setups import change_on
from conversations.rendering.passages import Passage


def edit(
    user: User,
    turn_id: UUID,
    text: str,
    *,
    without_files: Sequence[str] = (),
    uploads: Sequence[UUID] = (),
    models: Sequence[str] = (),
    reply: bool = True,
    whole: bool = False,
    setup: Change = NO_CHANGE,
    seen_through: UUID | None = None,
) -> Added:
    """The sibling keeps the original's pins, setup, tool calls, and those of its files that are not named.

    With `whole`, it stands for the earlier pieces of the reply too. `seen_through` ends the branch that its
    person saw, and so says which of a prompt's replies has the setup to keep.
    """
    with changing_turn(user, turn_id) as last:
        edited = whole_through(last) if whole else Whole([last])
        original, conversation = edited.first, last.conversation
        turn = add_edit(user, edited, text, without_files, uploads)
        branches.replace_end(original, turn)
        change = change_on([*edited.pieces, *_reply_seen(original, seen_through)])
        change = change.then(checked_for_branch(conversation, setup))
        if not (reply and original.role == Role.USER):
            start_change_at(turn, change)
            return arrive(conversation, Added(turn))
        replies = add_replies(conversation, turn, models or models_asked_about(original), change=change)
        replays.follow_edit(original, replies[0])
        return arrive(conversation, Added(turn, replies))


def add_edit(
    user: User, edited: Whole[Turn], text: str, without_files: Sequence[str], uploads: Sequence[UUID]
) -> Turn:
    """The sibling alone, with no setup yet. The last piece's conversation must be `changing`."""
    original = edited.first
    files = _files_left(edited.own_files, without_files) + uploads_for(user, original.role, uploads)
    passage = Passage(original.quote, original.quote_occurrence)
    still_quotes = text.startswith(as_quotation(original.quote))
    turn = add_written_turn(
        edited.last.conversation,
        original.parent,
        original.role,
        [*files, *reworded(edited.parts, text)],
        model="" if original.status == Status.FAILED else _model_last_to_answer(edited),
        passage=passage if still_quotes else Passage(),
        asked_from=original.asked_from_id if still_quotes else None,
        starts_branch=original.starts_branch,
        rewritten_from=original.id if original.role == Role.ASSISTANT else None,
    )
    inherit_marks(turn, original)
    inherit_pins([turn], edited.pieces)
    return turn


@transaction.atomic
def edit_and_replay(
    user: User,
    turn_id: UUID,
    text: str,
    last_id: UUID,
    *,
    without_files: Sequence[str] = (),
    uploads: Sequence[UUID] = (),
    model: str = "",
    whole: bool = False,
    setup: Change = NO_CHANGE,
) -> Added:
    """Replays, below the edit, what follows the original on the branch that ends at `last_id`."""
    with changing_turn(user, turn_id) as original:
        if original.id not in ids_to(access.own_turn(user, last_id).id):
            raise Invalid("The branch to replay does not pass through the edited turn.")
        edited = whole_through(original) if whole else Whole([original])
        turn = add_edit(user, edited, text, without_files, uploads)
        branches.replace_end(edited.first, turn)
        # The replay brings the setup of a prompt's reply.
        start_change_at(turn, change_on(edited.pieces))
    if not model and original.role == Role.USER:
        model = next(iter(models_asked_about(original)), "")
    return Added(turn, replays.start(user, last_id, turn.id, model=model, setup=setup).replies)


def _reply_seen(prompt: Turn, end_id: UUID | None) -> Sequence[Turn]:
    """All its pieces."""
    if prompt.role == Role.ASSISTANT:
        return []
    seen = path_to(end_id).filter(parent=prompt).first() if end_id else None
    below = seen or opened_child(prompt)
    if below is None or below.role != Role.ASSISTANT:
        return []
    if seen and end_id:
        return whole_through(last_piece_towards(seen, end_id)).pieces
    return whole_around(below).pieces


def _model_last_to_answer(reply: Whole[Turn]) -> str:
    return next(piece.model for piece in reversed(reply.pieces) if piece.status != Status.FAILED)


def _files_left(files: Sequence[File], without: Sequence[str]) -> list[File]:
    """Each name takes one file. It is a hash, or where two files are the same, `HASH:POSITION`."""
    left = dict(enumerate(files))
    for name in without:
        named = (place for place, file in left.items() if name in (file.sha256, f"{file.sha256}:{place}"))
        left.pop(next(named, -1), None)
    return list(left.values())
