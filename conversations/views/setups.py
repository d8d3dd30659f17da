"""Changing a branch's own setup: with its next message, or from an earlier turn."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django.http import HttpResponse, QueryDict
from django.shortcuts import render

from conversations.actions.setups import checked_for_branch
from conversations.actions.tree import replays, turns
from conversations.actions.tree.growth import Added
from conversations.core.errors import Conflict, Invalid
from conversations.core.vocabulary import Role
from conversations.forms.reading import read
from conversations.forms.setup_fields import NextMessage, Retake, branch_change, seen_in
from conversations.http.guards import UserRequest, signed_in
from conversations.models import Conversation, Turn, User
from conversations.presenters.model_picker import model_picker
from conversations.presenters.next_setup import NextSetup
from conversations.presenters.outlook import outlook_of
from conversations.presenters.replay_estimates import estimate_or_problem
from conversations.presenters.setup_form import SetupForm, setup_form
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.comparison import check_column_count
from conversations.queries.paths import Step, model_below, path_to, steps_to
from conversations.queries.places import end_through
from conversations.queries.replays import plan_replay
from conversations.queries.replies import last_piece_towards, whole_through
from conversations.queries.setups import change_on
from conversations.views.going import go, tab_of

_NOTHING_CHANGED = "Nothing in the setup has changed. Change a field first."


@signed_in("POST", takes="message", keeps_answer=False)
def ask_for_next(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    """The dialog. It is posted for, since it shows the change that the draft already has."""
    conversation = access.own_conversation(request.user, conversation_id)
    draft = read(NextMessage, request.POST)
    paths = _paths(conversation, draft)
    upcoming = NextSetup(conversation.setup, list(map(change_on, paths)), draft.setup)
    context = {
        "conversation": conversation,
        "fields": fields_of(request.user, upcoming),
        "is_for_one": len(paths) == 1,
        "draft_key": "+".join(map(str, draft.turns or [draft.parent or conversation.id])),
    }
    return render(request, "dialogs/_next_setup.html", context)


@signed_in("POST", takes="message", keeps_answer=False)
def show_pending(request: UserRequest, conversation_id: UUID) -> HttpResponse:
    """Stores nothing: the answer has the draft's change, with the dialog's edits if they come too."""
    conversation = access.own_conversation(request.user, conversation_id)
    draft = read(NextMessage, request.POST)
    paths = _paths(conversation, draft)
    upcoming = NextSetup(conversation.setup, list(map(change_on, paths)), draft.setup)
    asked = upcoming.pending.then(branch_change(request.POST, upcoming.setups[0], upcoming.base))
    upcoming = replace(upcoming, asked=checked_for_branch(conversation, asked))
    catalogue = Catalogue(request.user)
    outlook = outlook_of(conversation, paths[0], catalogue, model=draft.chosen, pending=upcoming.pending)
    context = {"conversation": conversation, "next_setup": upcoming, "outlook": outlook}
    return render(request, "chat/_pending_setup.html", context | {"is_for_several": len(paths) > 1})


@signed_in("GET", "POST", takes="message")
def from_here(request: UserRequest, turn_id: UUID) -> HttpResponse:
    """Adds another take of this reply, or of the one that is shown below this prompt."""
    turn, tab = access.own_turn(request.user, turn_id), tab_of(request)
    if request.method == "POST":
        retake = read(Retake, request.POST)
        return go(request, lambda: _retake(request.user, turn, retake, request.POST), instead_of=turn.id)
    end = end_through(turn, tab.shown, fork=tab.shows_fork)
    if turn.role != Role.ASSISTANT:
        turn = path_to(end.id).filter(parent=turn, role=Role.ASSISTANT).first() or turn
    last = last_piece_towards(turn, end.id) if turn.role == Role.ASSISTANT else turn
    turn = whole_through(turn).first
    model = tab.picked or next(iter(last.models_to_ask), "") or model_below(turn)
    context = {
        "turn": turn,
        "end": end,
        "fields": fields_of(request.user, _in_force(last)),
        "picker": model_picker(Catalogue(request.user), model),
        "is_at_end": tab.shown == [last.id] and last.is_finished,
    }
    return render(request, "dialogs/_setup_from_here.html", context | _offer(turn, end, model))


def fields_of(user: User, in_force: NextSetup) -> SetupForm:
    shown = in_force.setups[0]
    fields = setup_form(user, shown, seen_in(shown), base=in_force.base, own=in_force.own)
    return replace(fields, mixed=in_force.mixed)


def _paths(conversation: Conversation, draft: NextMessage) -> list[list[Step]]:
    check_column_count(len(draft.turns))
    ends = access.turns_in(conversation, draft.turns or ([draft.parent] if draft.parent else []))
    return [steps_to(end.id) for end in ends] or [[]]


def _in_force(turn: Turn) -> NextSetup:
    return NextSetup(turn.conversation.setup, [change_on(steps_to(turn.id))])


def _offer(reply: Turn, end: Turn, model: str) -> dict[str, Any]:
    """Only a reply to a prompt can start a replay, and only if there are prompts below it."""
    prompt = reply.parent
    if not (prompt and prompt.role == Role.USER and reply.role == Role.ASSISTANT):
        return {}
    try:
        plan = plan_replay(reply.conversation, end.id, prompt.id, model=model)
    except Invalid:
        return {}
    if len(plan.calls) < 2 or plan.calls[0].copied:
        return {}
    return {"onto": prompt} | estimate_or_problem(prompt, lambda: plan)


def _retake(user: User, turn: Turn, retake: Retake, given: QueryDict) -> Added:
    end = turn.conversation.turns.unpruned().filter(pk=retake.last).first() if retake.last else None
    if end and not path_to(end.id).filter(pk=turn.id).exists():
        raise Invalid("The branch to replay does not pass through this turn.")
    in_force = _in_force(last_piece_towards(turn, end.id) if end and turn.role == Role.ASSISTANT else turn)
    change = branch_change(given, in_force.setups[0], in_force.base)
    if not change:
        raise Invalid(_NOTHING_CHANGED)
    if not retake.replay:
        return turns.regenerate(user, turn.id, models=retake.models, setup=change)
    if not end:
        raise Conflict("What followed this turn has been pruned. Look at the chat, and try again.")
    return replays.start(user, end.id, turn.parent_id, model=retake.chosen, setup=change)
