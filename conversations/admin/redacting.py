"""A reviewer's redactions. Each shows what it will hit first, and afterwards what is left on the site."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from conversations.actions.review import audit, redaction
from conversations.actions.review.logged_searches import record_search
from conversations.core.scrubbing import LONGEST_PHRASE, MOST_PHRASES
from conversations.core.text import counted
from conversations.formats.secret_shapes import known_secrets, likely_secrets
from conversations.forms.reading import read
from conversations.forms.review import RedactedWords, ReviewQuery
from conversations.http.guards import UserRequest, signed_in
from conversations.models import Turn, User
from conversations.presenters.branch_map import words_in
from conversations.presenters.redaction import hit_places
from conversations.queries.files import StoredFiles
from conversations.queries.redaction.hits import wherever_found
from conversations.queries.redaction.survey import Survey, target_of
from conversations.queries.review import reviewable_conversations, reviewable_people, reviewable_turn

_ELSEWHERE = "Older backups and exports still hold it, as may the model’s provider."


@signed_in("GET", "POST", takes="message")
def redact_turn(request: UserRequest, turn_id: UUID) -> HttpResponse:
    turn, asked = reviewable_turn(request.user, turn_id), read(RedactedWords, request.POST)
    words = asked.lines if request.method == "POST" else _suggestions(turn, words_in(request))
    unlisted = len(words[MOST_PHRASES:]) if request.method == "GET" else 0
    words = words[: len(words) - unlisted]
    redaction.check_words(words)
    survey = Survey(target_of(turn, words))
    if not asked.confirms(survey.digest):
        context = _preview(request.user, survey, asked) | {"turn": turn, "unlisted": unlisted}
        return render(request, "review/_redact.html", context)
    redaction.redact(request.user, survey, turn)
    done = f"Redacted {counted(survey.turn_count, 'turn')}, and what was listed with them."
    whole_text = survey.target.whole_text
    left = _everywhere(request.user, [*words, *[whole_text] * _is_one_line(whole_text)])
    flag = turn.conversation.flags.filter(pk=read(ReviewQuery, request.GET).flag).first()
    here = reverse("admin:review_turn", args=[turn.conversation_id, turn.id])
    here += f"?flag={flag.pk}" if flag else ""
    if not left.count:
        nowhere = "The words are nowhere else that you can review. " if left.target.words else ""
        messages.success(request, f"{done} {nowhere}{_ELSEWHERE}")
        return HttpResponse(headers={"HX-Redirect": here})
    context = _preview(request.user, left, RedactedWords()) | {"done": done, "here": here}
    return render(request, "review/_remaining.html", context)


@signed_in("GET", "POST", takes="message")
def redact_everywhere(request: UserRequest) -> HttpResponse:
    """For words that are in no one turn, and for the hits that a turn's redaction left."""
    asked = read(RedactedWords, request.POST)
    words = asked.lines if request.method == "POST" else words_in(request).strip('"').splitlines()
    redaction.check_words(words)
    survey = _everywhere(request.user, words)
    if survey.count and asked.confirms(survey.digest):
        redaction.redact(request.user, survey)
        messages.success(request, f"Redacted the words in {counted(survey.count, 'place')}. {_ELSEWHERE}")
        survey, asked = _everywhere(request.user, words), RedactedWords()
    elif words:
        record_search(request.user, "\n".join(words), detail="To redact everywhere")
    return render(request, "review/everywhere.html", _preview(request.user, survey, asked))


def _everywhere(reviewer: User, words: list[str]) -> Survey:
    return Survey(wherever_found(words, reviewable_conversations(reviewer), reviewable_people(reviewer)))


def _preview(reviewer: User, survey: Survey, asked: RedactedWords) -> dict[str, Any]:
    places = hit_places(reviewer, survey)
    for place in places:
        if place.conversation and place.examples:
            audit.record(reviewer, audit.Action.OPENED, place.conversation, detail="To redact it")
    has_changed = bool(asked.seen) and not asked.only_looking
    return {"words": survey.target.words, "places": places, "seen": survey.digest, "has_changed": has_changed}


def _suggestions(turn: Turn, searched: str) -> list[str]:
    written = [text for part in turn.parts for text in map(vars(part).get, ("text", "arguments")) if text]
    beside = filter(None, [turn.instruction, turn.change.system_prompt])
    in_files = [secret for file in turn.files for secret in known_secrets(StoredFiles().text(file))]
    return list(dict.fromkeys([*likely_secrets("\n".join([*written, *beside]), searched), *in_files]))


def _is_one_line(text: str) -> bool:
    return len(text.splitlines()) == 1 and len(text) <= LONGEST_PHRASE
