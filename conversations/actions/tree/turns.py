"""Sending and regenerating. Each only adds turns."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction

from conversations.actions.changes import changing, changing_turn
from conversations.actions.conversations import create_conversation
from conversations.actions.files import take_uploads, uploads_for
from conversations.actions.setups import checked_for_branch, start_change_at
from conversations.actions.tree import branches
from conversations.actions.tree.growth import (
    Added,
    add_replies,
    add_written_turn,
    arrive,
    inherit_pins,
)
from conversations.actions.tree.places import choose_path
from conversations.actions.tree.reworking import rework_of
from conversations.core.errors import Invalid
from conversations.core.options import Options
from conversations.core.parts import Part, Text
from conversations.core.setup_change import NO_CHANGE, Change
from conversations.core.text import as_quotation
from conversations.core.vocabulary import Role
from conversations.models import User
from conversations.queries import access
from conversations.queries.comparison import check_column_count
from conversations.queries.paths import steps_to
from conversations.queries.places import last_opened_through
from conversations.queries.replies import whole_around, whole_through
from conversations.queries.setups import change_on
from conversations.rendering.passages import Passage


def send(
    user: User,
    conversation_id: UUID,
    parent_id: UUID | None,
    parts: Sequence[Part],
    *,
    uploads: Sequence[UUID] = (),
    role: str = Role.USER,
    models: Sequence[str] = (),
    reply: bool = True,
    setup: Change = NO_CHANGE,
) -> Added:
    """Adds a turn under any parent. Under one that already has a child, that is a fork."""
    with changing(user, conversation_id) as conversation:
        parent = access.turn_in(conversation, parent_id) if parent_id else None
        if parent:
            branches.go_on_from(parent)
        turn = add_written_turn(conversation, parent, role, [*uploads_for(user, role, uploads), *parts])
        change = checked_for_branch(conversation, setup)
        if not (reply and role == Role.USER):
            start_change_at(turn, change)
            return arrive(conversation, Added(turn))
        return arrive(conversation, Added(turn, add_replies(conversation, turn, models, change=change)))


@transaction.atomic
def send_in_new_conversation(
    user: User,
    parts: Sequence[Part],
    *,
    uploads: Sequence[UUID],
    model: str,
    system_prompt: str,
    options: Options,
    models: Sequence[str] = (),
    temporary: bool = False,
    instructions: str = "",
) -> Added:
    conversation = create_conversation(
        user,
        model=model,
        system_prompt=system_prompt,
        options=options,
        temporary=temporary,
        instructions=instructions,
    )
    return send(user, conversation.id, None, parts, uploads=uploads, models=models)


def advance_together(
    user: User,
    conversation_id: UUID,
    parent_ids: Sequence[UUID],
    parts: Sequence[Part],
    *,
    uploads: Sequence[UUID] = (),
    setup: Change = NO_CHANGE,
) -> Added:
    """The same message below each parent, answered by that branch's own model, with its own setup."""
    check_column_count(len(parent_ids))
    with changing(user, conversation_id) as conversation:
        parts = [*take_uploads(user, uploads), *parts]
        replies, change = [], checked_for_branch(conversation, setup)
        for parent in access.turns_in(conversation, parent_ids):
            turn = add_written_turn(conversation, parent, Role.USER, parts)
            # Even a model that failed keeps its column, or two columns would end up with the same one.
            replies += add_replies(conversation, turn, parent.models_to_ask, change=change)
            choose_path(steps_to(replies[-1].id)[parent.depth :])
        return arrive(conversation, Added(replies=replies))


def ask_about(
    user: User,
    turn_id: UUID,
    passage: Passage,
    question: str,
    *,
    models: Sequence[str] = (),
    asked_from: UUID | None = None,
) -> Added:
    """Forks a side question, which opens by quoting the passage."""
    if not passage.quote.strip():
        raise Invalid("Select a passage to ask about.")
    if not question.strip():
        raise Invalid("The question is empty.")
    with changing_turn(user, turn_id) as parent:
        conversation, parts = parent.conversation, [Text(text=as_quotation(passage.quote) + question)]
        asked_from = asked_from or last_opened_through(parent).id
        turn = add_written_turn(
            conversation, parent, Role.USER, parts, passage=passage, asked_from=asked_from
        )
        return arrive(conversation, Added(turn, add_replies(conversation, turn, models)))


def regenerate(
    user: User,
    turn_id: UUID,
    *,
    models: Sequence[str] = (),
    setup: Change = NO_CHANGE,
    instruction: str | None = None,
    last_id: UUID | None = None,
) -> Added:
    """Adds a sibling of a reply, with its setup. For any other turn, adds a reply below it.

    An instruction is about the whole reply, whose last piece `last_id` can name.
    """
    with changing_turn(user, turn_id) as turn:
        conversation, change = turn.conversation, checked_for_branch(turn.conversation, setup)
        reply = whole_through(access.turn_in(conversation, last_id)) if last_id else whole_around(turn)
        rework = rework_of(turn, reply, instruction)
        if turn.role == Role.ASSISTANT:
            turn = reply.first if rework.instruction else turn
            pieces = [each for each in reply.pieces if each.depth >= turn.depth]
            change = change_on(pieces).then(change)
            replies = add_replies(
                conversation, turn.parent, models or turn.models_to_ask, change=change, rework=rework
            )
            inherit_pins(replies, pieces)
            branches.replace_end(turn, replies[0])
        else:
            replies = add_replies(conversation, turn, models, change=change, rework=rework)
            branches.go_on_from(replies[0])
        return arrive(conversation, Added(replies=replies))
