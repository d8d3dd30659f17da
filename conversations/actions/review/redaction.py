"""Redact: the one exception to unchanging turns. It takes words out of wherever they have gone."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db import transaction
from django.db.models import F

from conversations.actions import jobs, limits
from conversations.actions.drafts import redact_drafts
from conversations.actions.job_steps import Run, check_not_stopping
from conversations.actions.locks import raise_revision, touch_sidebar
from conversations.actions.replies.running import stop_replies
from conversations.actions.review import audit
from conversations.actions.review.logged_searches import forget_searches_for
from conversations.actions.review.redaction_rows import rewrite
from conversations.actions.scrubbing import leave_no_trace
from conversations.actions.tree.experiment_steps import stop_columns
from conversations.actions.tree.replays import stop_replays
from conversations.core.batches import batches
from conversations.core.errors import Invalid
from conversations.core.experiments import Progress
from conversations.core.scrubbing import LONGEST_PHRASE, MOST_PHRASES, SHORTEST_PHRASE
from conversations.formats.secret_shapes import known_secrets
from conversations.models import (
    Conversation,
    Job,
    Replay,
    Turn,
    User,
    Variant,
)
from conversations.queries.redaction.hits import candidates
from conversations.queries.redaction.survey import Survey
from conversations.queries.redaction.target import Target
from conversations.queries.traces import with_copies
from conversations.stored.registry import FILES, TURNS, WITH_WORDS

# Titles and the like go first, since lists show them. A file goes with the last turn or draft that has it.
_IN_ORDER = [*(table for table in WITH_WORDS if table not in (TURNS, FILES)), TURNS]
# Someone who goes on typing the words must not keep the job alive.
_MOST_PASSES = 3


def check_words(words: Sequence[str]) -> None:
    if len(words) > MOST_PHRASES:
        raise Invalid(f"List at most {MOST_PHRASES} lines at a time. The rest can follow.")
    for phrase in words:
        limits.check_text(phrase, "list of words")
        if len(phrase) < SHORTEST_PHRASE:
            raise Invalid(
                f"Each line needs at least {SHORTEST_PHRASE} characters, or it would match too much."
            )
        if len(phrase) > LONGEST_PHRASE:
            raise Invalid(f"A line can have at most {LONGEST_PHRASE:,} characters.")


def redact(reviewer: User, survey: Survey, turn: Turn | None = None) -> None:
    """Carries out what the survey found. Until a large one ends, nobody can read what it hits."""
    target, few = survey.target, survey.few
    hit_ids = [conversation_id for conversation_id, _ in survey.places if conversation_id]
    forget_searches_for([*target.words, *known_secrets(turn.text if turn else "")], target.whole_text)
    for some in batches(hit_ids):
        with transaction.atomic():
            for conversation in Conversation.objects.filter(pk__in=some).select_related("owner"):
                own_id = turn.id if turn and turn.conversation_id == conversation.id else None
                audit.record(reviewer, audit.Action.REDACTED, conversation, own_id)
    with transaction.atomic():
        for owner_id in sorted(target.owner_ids):
            touch_sidebar(owner_id)
        _stop_replies_in(hit_ids)
        for table, keys in sorted(few or [], key=lambda found: found[0] is TURNS):
            rewrite(target, table, keys)
        withheld = hit_ids if few is None else []
        _count_redactions(hit_ids, 1 if withheld else 0)
        state = {"target": target.model_dump(mode="json"), "withheld": list(map(str, withheld))}
        jobs.do_after_commit(Job(kind=jobs.Kind.REDACT, state=state))


def finish(run: Run) -> None:
    target = Target.model_validate(run.state["target"])
    for number in range(_MOST_PASSES):
        if number or not run.state["withheld"]:
            # What was written or copied while the reviewer was reading, or during the last pass.
            late_copies = with_copies(Turn.objects.filter(pk__in=target.stub_ids))
            target.stub_ids.update(late_copies)
            target.conversation_ids.update(copy.conversation_id for copy in late_copies.values())
            if not Survey(target, check_not_stopping).count:
                break
            with run.step():
                run.save(target=target.model_dump(mode="json"))
        _rewrite_all(run, target)
    redact_drafts(run, target)
    with run.step():
        for owner_id in sorted(target.owner_ids):
            touch_sidebar(owner_id)
        _count_redactions(run.state["withheld"], -1)
        run.end()
        leave_no_trace(in_index=True)


def _rewrite_all(run: Run, target: Target) -> None:
    for table in _IN_ORDER:
        for keys in candidates(target, table, target.conversation_ids, target.owner_ids):
            with run.step():
                rewrite(target, table, keys)


def _count_redactions(conversation_ids: Sequence[Any], change: int) -> None:
    """Also has their open pages load afresh."""
    for some in batches(conversation_ids):
        Conversation.objects.filter(pk__in=some).update(
            redactions_under_way=F("redactions_under_way") + change,
            revision=F("revision") + 1,
            reshaped_revision=F("revision") + 1,
        )


def _stop_replies_in(conversation_ids: Collection[Any]) -> None:
    """A reply under way was sent the words, and could write them afterwards."""
    unfinished = set(Turn.objects.unfinished().values_list("conversation", flat=True))
    replaying = set(
        Replay.objects.filter(status=Replay.Status.RUNNING).values_list("conversation", flat=True)
    )
    trying = set(
        Variant.objects.filter(status=Progress.RUNNING).values_list("experiment__conversation", flat=True)
    )
    for conversation_id in sorted((unfinished | replaying | trying).intersection(conversation_ids)):
        revision = raise_revision(conversation_id)
        stop_replays(Replay.objects.filter(conversation=conversation_id))
        stop_columns(Variant.objects.filter(experiment__conversation=conversation_id))
        stop_replies(Turn.objects.filter(conversation=conversation_id), revision, at_once=True)
