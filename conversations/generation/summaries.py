"""Makes the summary that a reply's record is waiting for."""

import asyncio
from dataclasses import dataclass
from uuid import UUID
from weakref import WeakValueDictionary

from conversations.actions.replies.summaries import add_summary, settle_summary
from conversations.context.budget import Selection, summary_allowance
from conversations.context.summaries import (
    CUT_SHORT,
    EXCERPT_CHARACTERS,
    SUMMARY_INSTRUCTION,
    as_plain_text,
    notices_of_unread_files,
)
from conversations.core.errors import ProviderError
from conversations.db.connections import in_database
from conversations.generation.summariser import Summariser
from conversations.models import RequestRecord, Summary, Turn, UsageRecord
from conversations.queries.catalogue import Target
from conversations.queries.files import StoredFiles
from conversations.queries.paths import path_to
from conversations.queries.requests import past_turns
from conversations.queries.summaries import own_words_in

# Siblings that start together would otherwise each pay for the same summary.
_locks: WeakValueDictionary[UUID, asyncio.Lock] = WeakValueDictionary()


@dataclass(frozen=True)
class _Job:
    last_turn_id: UUID
    left_out: list[int]
    own_words: str
    """A person's, which the model does not get to rewrite."""
    so_far: str
    turns: str
    notices: list[str]
    """What the summariser is not shown."""
    made_meanwhile: Summary | None


async def provide_summary(reply: Turn, record: RequestRecord, target: Target, budget: int) -> list[str]:
    """Returns notices on what it lacks. If it could not be made, the old turns are simply not sent."""
    summariser, summary = await in_database(_summariser_for, reply, target, budget), None
    async with _locks.setdefault(reply.conversation_id, asyncio.Lock()):
        job = await in_database(_job_for, reply, record, summariser)
        try:
            summary, notices = job.made_meanwhile or await _summarise(reply, job, summariser), job.notices
        except ProviderError as error:
            notices = [f"The oldest turns were left out, because they could not be summarised. {error}"]
    await in_database(settle_summary, reply, summary)
    if summary and summary.text.endswith(CUT_SHORT):
        notices.append("The summary of the earlier turns was cut short. You can read and edit it.")
    return notices


def _summariser_for(reply: Turn, target: Target, budget: int) -> Summariser:
    return Summariser(
        target,
        summary_allowance(budget),
        SUMMARY_INSTRUCTION,
        UsageRecord.Purpose.SUMMARY,
        reply.conversation.owner_id,
        reply,
        assumed_budget=budget,
    )


async def _summarise(reply: Turn, job: _Job, summariser: Summariser) -> Summary | None:
    text = "\n\n".join(filter(None, [job.own_words, await summariser.sum_up(job.turns, job.so_far)]))
    return await in_database(add_summary, reply, job.last_turn_id, text, job.left_out)


def _job_for(reply: Turn, record: RequestRecord, summariser: Summariser) -> _Job:
    selection = Selection.model_validate(record.selection)
    left_out = selection.left_out_above(selection.cut)
    path = path_to(reply.parent_id)
    last_turn = path.get(depth=selection.cut - 1)
    start = record.summary.last_turn.depth + 1 if record.summary else 0
    above = path.filter(depth__gte=start, depth__lt=selection.cut)
    turns = past_turns(above.exclude(depth__in=selection.unsent))
    latest = last_turn.summaries.order_by("pk").last()
    text, notices = as_plain_text(turns, StoredFiles()), notices_of_unread_files(turns)
    if not summariser.can_read(text) and text != (
        cut := as_plain_text(turns, StoredFiles(), EXCERPT_CHARACTERS)
    ):
        text = cut
        notices.append(
            f"The summary was made from only the first {EXCERPT_CHARACTERS:,} characters of each file and "
            "tool result: the whole was too long."
        )
    if not summariser.can_read(text):
        # Or every later message would try, and fail, in the same way.
        text = summariser.readable_end_of(text)
        notices.append("The summary lacks the oldest of the turns that it stands for: they were too long.")
    own_words = own_words_in(record.summary) if record.summary else ""
    return _Job(
        last_turn.id,
        left_out,
        own_words=own_words,
        so_far=record.summary.text.removeprefix(own_words).strip() if record.summary else "",
        turns=text,
        notices=notices,
        made_meanwhile=latest if latest and latest.left_out == left_out else None,
    )
