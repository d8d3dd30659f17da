"""Commands on turns, and the forms that ask for them."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render

from conversations.actions.changes import holding_still
from conversations.actions.replies import approvals, running
from conversations.actions.tree import carrying, continuing, edits, split, turns
from conversations.actions.tree.growth import Added
from conversations.core.errors import Conflict
from conversations.core.options import Options
from conversations.core.parts import Text
from conversations.core.vocabulary import Approval
from conversations.forms.commands import Decision, Edited, ModelChoice, Sent, Shown
from conversations.forms.onward import QUICK_INSTRUCTIONS, Regenerated
from conversations.forms.reading import read
from conversations.http.commands import carry_out
from conversations.http.guards import UserRequest, signed_in
from conversations.models import Turn, User
from conversations.presenters.model_picker import model_picker
from conversations.presenters.replay_estimates import offer_below_edit
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.paths import chosen_leaf, ids_to, model_below, models_asked_about
from conversations.queries.places import end_through, shown_through, url_showing
from conversations.queries.replies import last_piece_towards, whole_through
from conversations.rendering.citations import with_sources
from conversations.rendering.workers import render_anywhere
from conversations.views.going import go, see_other, tab_of

_PRUNED = "What followed this turn has been pruned. Look at the chat, and try again."


# Its receipt is enough, and a message should wait for one write only.
@signed_in("POST", takes="message", keeps_answer=False)
def send(request: UserRequest) -> HttpResponse:
    sent = read(Sent, request.POST)
    return go(request, lambda: send_command(request.user, sent), alone=True)


def send_command(user: User, sent: Sent) -> Added:
    parts = [Text(text=sent.text)] if sent.text else []
    if sent.conversation and sent.turns:
        return turns.advance_together(
            user, sent.conversation, sent.turns, parts, uploads=sent.uploads, setup=sent.setup
        )
    if sent.conversation:
        return turns.send(
            user,
            sent.conversation,
            sent.parent,
            parts,
            uploads=sent.uploads,
            models=sent.models,
            setup=sent.setup,
        )
    return turns.send_in_new_conversation(
        user,
        parts,
        uploads=sent.uploads,
        model=sent.chosen,
        system_prompt=sent.system_prompt,
        instructions=sent.chosen_instructions,
        options=sent.options or Options(),
        models=sent.models,
        temporary=sent.temporary,
    )


@signed_in("GET", "POST", takes="message")
def edit(request: UserRequest, turn_id: UUID) -> HttpResponse:
    turn = access.own_turn(request.user, turn_id)
    tab = tab_of(request)
    if request.method == "POST":
        edited = read(Edited, request.POST)
        if edited.keep:
            return _edit_and_keep(request, turn, edited, tab)
        return go(request, lambda: _edit_command(request.user, turn, edited, tab))
    model = tab.picked or next(iter(models_asked_about(turn)), "") or model_below(turn)
    context: dict[str, object] = {
        "turn": turn,
        "whole": whole_through(turn),
        "picker": model_picker(Catalogue(request.user), model),
    }
    last = end_through(turn, tab.shown, fork=tab.shows_fork)
    return render(request, "turns/_editor.html", context | offer_below_edit(turn, last, model))


def _edit_and_keep(request: UserRequest, turn: Turn, edited: Edited, tab: Shown) -> HttpResponse:
    user = request.user

    @transaction.atomic
    def command() -> Added:
        # Its end is found under the lock, so a turn that has just been added is not left behind.
        with holding_still(user, turn.conversation_id):
            last_id = _end_seen(access.own_turn(user, turn.id), tab).id
        files: dict[str, Any] = {"without_files": edited.without_files, "uploads": edited.uploads}
        return carrying.edit_and_keep(user, turn.id, edited.text, last_id, whole=True, **files)

    return _show_carried(carry_out(request, user, command).tip, turn, tab)


@signed_in("POST")
def keep_following(request: UserRequest, turn_id: UUID) -> HttpResponse:
    take = carry_out(request, request.user, lambda: carrying.keep_following(request.user, turn_id)).tip
    return _show_carried(take, take, tab_of(request))


def _show_carried(new: Turn, turn: Turn, tab: Shown) -> HttpResponse:
    """The tab stays at `new`. Among columns, its branch takes the place of the one that showed `turn`."""
    carrying.wait_for_copies(new)
    end, replaced = chosen_leaf(new.id) or new, shown_through(turn, tab.shown)
    columns = turn.conversation.turns.unpruned().in_bulk(tab.shown)
    ends = [end.id if columns[key] == replaced else key for key in tab.shown if key in columns] or [end.id]
    return see_other(url_showing(turn.conversation, ends, focus=new.id))


def _end_seen(turn: Turn, tab: Shown) -> Turn:
    if not shown_through(turn, tab.shown):
        raise Conflict(_PRUNED)
    return end_through(turn, tab.shown, fork=tab.shows_fork)


def _edit_command(user: User, turn: Turn, edited: Edited, tab: Shown) -> Added:
    manner: dict[str, Any] = {"without_files": edited.without_files, "uploads": edited.uploads, "whole": True}
    if edited.replay:
        last_id = _end_seen(turn, tab).id
        return edits.edit_and_replay(user, turn.id, edited.text, last_id, model=edited.chosen, **manner)
    # Even if it has been pruned since: the edit keeps the setup that its person saw.
    seen_through = next((key for key in tab.shown if turn.id in ids_to(key)), None)
    return edits.edit(user, turn.id, edited.text, models=edited.models, seen_through=seen_through, **manner)


@signed_in("GET", "POST", takes="message")
def regenerate(request: UserRequest, turn_id: UUID) -> HttpResponse:
    if request.method == "POST":
        asked, tab = read(Regenerated, request.POST), tab_of(request)
        return go(request, lambda: _regenerate(request.user, turn_id, asked, tab), instead_of=turn_id)
    turn = access.own_turn(request.user, turn_id)
    model = tab_of(request).picked or next(iter(turn.models_to_ask), "") or model_below(turn)
    picker = model_picker(Catalogue(request.user), model)
    context = {"turn": turn, "picker": picker, "quick_instructions": QUICK_INSTRUCTIONS}
    return render(request, "dialogs/_regenerate.html", context)


def _regenerate(user: User, turn_id: UUID, asked: Regenerated, tab: Shown) -> Added:
    """The page then shows the new reply, and would leave the old one running out of Stop's reach."""
    turn = access.own_turn(user, turn_id)
    last = last_piece_towards(turn, end_through(turn, tab.shown, fork=tab.shows_fork).id)
    models = asked.models or last.models_to_ask
    added = turns.regenerate(
        user, turn_id, models=models, instruction=asked.whole_instruction, last_id=last.id
    )
    if not last.is_finished:
        running.request_stop(user, last.id)
    return added


@signed_in("POST")
def continue_reply(request: UserRequest, turn_id: UUID) -> HttpResponse:
    models = read(ModelChoice, request.POST).models
    return go(
        request, lambda: continuing.continue_reply(request.user, turn_id, models=models), instead_of=turn_id
    )


@signed_in("POST")
def keep_failed_text(request: UserRequest, turn_id: UUID) -> HttpResponse:
    return go(request, lambda: continuing.keep_failed_text(request.user, turn_id), instead_of=turn_id)


@signed_in("POST")
def split_off(request: UserRequest, turn_id: UUID) -> HttpResponse:
    added = carry_out(request, request.user, lambda: split.split_off(request.user, turn_id))
    return see_other(added.tip.get_absolute_url())


@signed_in("POST")
def stop(request: UserRequest, turn_id: UUID) -> HttpResponse:
    running.request_stop(request.user, turn_id)
    return HttpResponse(status=204)


@signed_in("GET")
def source(request: UserRequest, turn_id: UUID) -> HttpResponse:
    text = with_sources(whole_through(access.own_turn(request.user, turn_id)).parts)
    if request.GET.get("format") == "html":
        text = render_anywhere(text)
    return HttpResponse(text, content_type="text/plain; charset=utf-8")


@signed_in("POST")
def decide(request: UserRequest, turn_id: UUID) -> HttpResponse:
    decision = read(Decision, request.POST)
    approval = Approval.DENIED if decision.approve is None else Approval.APPROVED
    call_id = decision.approve or decision.deny or None
    carry_out(request, request.user, lambda: approvals.decide(request.user, turn_id, call_id, approval))
    return HttpResponse(status=204)
