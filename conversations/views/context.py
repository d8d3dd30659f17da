"""What a model is sent: pins, facts, summaries, the inspector, and usage."""

from collections.abc import Callable
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from conversations.actions.changes import holding_still
from conversations.actions.previews import preview
from conversations.actions.replies import summaries
from conversations.actions.tree import marks
from conversations.forms.addresses import CycleQuery
from conversations.forms.commands import Marks, Sent, Written
from conversations.forms.reading import read
from conversations.forms.seen import Seen, seen_field
from conversations.http.guards import UserRequest, signed_in
from conversations.models import Turn, UsageRecord, User
from conversations.presenters.branch_chart import HEIGHT, WIDTH, input_chart
from conversations.presenters.inspector import inspect
from conversations.queries import access
from conversations.queries.carrying import first_written
from conversations.queries.summaries import edited_summaries_over, summary_ending_on
from conversations.queries.usage import spending_on_branch, spending_on_conversation
from conversations.views.turns import send_command


@signed_in("POST")
def mark(request: UserRequest, turn_id: UUID) -> HttpResponse:
    given = read(Marks, request.POST)
    if given.starred is not None:
        marks.star(request.user, turn_id, given.starred)
        return HttpResponse(status=204)
    before = access.own_turn(request.user, turn_id)
    edited = edited_summaries_over(before)
    if given.pinned is None:
        marks.leave_out(request.user, turn_id, given.left_out, whole=True)
    else:
        marks.pin(request.user, turn_id, given.pinned, whole=True)
    if edited - edited_summaries_over(before):
        return render(request, "turns/_summary_set_aside.html", {"before": before})
    return HttpResponse(status=204)


@signed_in("GET", "POST", takes="message")
def fact(request: UserRequest, turn_id: UUID) -> HttpResponse:
    if request.method == "POST":
        return _rewrite(request.user, turn_id, read(Written, request.POST), "fact", _fact_on, marks.pin_fact)
    turn = access.own_turn(request.user, turn_id)
    return render(request, "dialogs/_fact.html", {"turn": turn, "seen": seen_field({"text": _fact_on(turn)})})


@signed_in("GET", "POST", takes="message")
def summary(request: UserRequest, turn_id: UUID) -> HttpResponse:
    if request.method == "POST":
        written = read(Written, request.POST)
        return _rewrite(request.user, turn_id, written, "summary", _summary_on, summaries.edit_summary)
    latest = summary_ending_on(access.own_turn(request.user, turn_id))
    return render(
        request, "dialogs/_summary.html", {"summary": latest, "seen": seen_field({"text": latest.text})}
    )


def _fact_on(turn: Turn) -> str:
    return turn.fact.text if turn.fact else ""


def _summary_on(turn: Turn) -> str:
    return summary_ending_on(turn).text


def _rewrite(
    user: User,
    turn_id: UUID,
    written: Written,
    what: str,
    stored: Callable[[Turn], str],
    save: Callable[[User, UUID, str], object],
) -> HttpResponse:
    with holding_still(user, access.own_turn(user, turn_id).conversation_id):
        seen = Seen(written.seen, {"text": stored(access.own_turn(user, turn_id))})
        if edits := seen.edits({"text": written.text}):
            seen.check_overwrites_nothing(edits, "text", what)
            save(user, turn_id, written.text)
    return HttpResponse(status=204)


@signed_in("GET")
def sent_request(request: UserRequest, turn_id: UUID) -> HttpResponse:
    turn = access.own_turn(request.user, turn_id)
    inspected = inspect(first_written(request.user, turn), read(CycleQuery, request.GET).cycle)
    return render(request, "dialogs/_request.html", inspected | {"is_carried": turn.is_carried})


@signed_in("POST", takes="message", keeps_answer=False)
def next_request(request: UserRequest) -> HttpResponse:
    sent = read(Sent, request.POST)
    sent.text = sent.text if sent.text.strip() or sent.uploads else "(your message)"
    inspected = preview(lambda: send_command(request.user, sent), lambda reply: inspect(reply, None))
    return render(request, "dialogs/_request.html", inspected | {"is_preview": True})


@signed_in("GET")
def branch_usage(request: UserRequest, turn_id: UUID) -> HttpResponse:
    end = access.own_turn(request.user, turn_id)
    rows = [
        ("This branch", spending_on_branch(end.id)),
        ("Whole conversation", spending_on_conversation(end.conversation_id)),
        ("of which summaries", spending_on_conversation(end.conversation_id, UsageRecord.Purpose.SUMMARY)),
    ]
    shown = {"rows": rows, "chart": input_chart(end.id), "width": WIDTH, "height": HEIGHT}
    return render(request, "dialogs/_usage.html", shown)
