"""Adds finished turns to the search index, without making other writers wait for a long text."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from conversations.actions import jobs
from conversations.actions.job_steps import Run
from conversations.actions.locks import lock_user
from conversations.core.batches import MOST_ROWS, batches
from conversations.core.errors import Busy
from conversations.core.vocabulary import Redaction
from conversations.db.bulk import update_all
from conversations.models import Job, SearchEntry, Turn, User
from conversations.outside.pool import in_lane, run_in_pool
from conversations.search.index import entry_for
from conversations.search.reading import pieces_read_with, searchable_text
from conversations.search.terms import spell_out

# A few milliseconds' work, in any script.
_MOST_CHARACTERS_AT_ONCE = 4000
# Past this, a worker process spells it out, so that it does not hold the server's GIL.
MOST_CHARACTERS_HERE = 20_000
_LONGEST_WAIT_SECONDS, _LONGEST_SPELLING_SECONDS = 20, 300


def index_turns(turns: Sequence[Turn]) -> None:
    """Their conversations are locked. Short ones are indexed now, and others by a job."""
    texts = [searchable_text(pieces_read_with(turn)) for turn in turns]
    if sum(map(len, texts)) <= _MOST_CHARACTERS_AT_ONCE:
        for turn, text in zip(turns, texts, strict=True):
            index_turn(turn, spell_out(text))
        return
    for owner_id in {turn.conversation.owner_id for turn in turns}:
        own = [str(turn.id) for turn in turns if turn.conversation.owner_id == owner_id]
        jobs.leave_to_background(Job(kind=jobs.Kind.INDEX, owner_id=owner_id, state={"turns": own}))


def index_turn(turn: Turn, terms: str) -> None:
    if terms:
        entry_for(turn, terms).save()


def catch_up(owner: User | None = None) -> None:
    """Before a search, so that it finds what has just been said. With no owner, for everyone."""
    waiting = Job.objects.filter(kind=jobs.Kind.INDEX)
    with suppress(Busy):
        jobs.wait_for(waiting.filter(owner_id=owner.pk) if owner else waiting, _LONGEST_WAIT_SECONDS)


def terms_of(text: str) -> str:
    if len(text) <= MOST_CHARACTERS_HERE:
        return spell_out(text)
    with in_lane("indexing"):
        return run_in_pool(spell_out, text, seconds=_LONGEST_SPELLING_SECONDS)


def index(run: Run) -> None:
    unindexed = Turn.objects.filter(search_entry=None).exclude(redaction=Redaction.WHOLE)
    # A message that was sent to several branches is spelt out once.
    spelt = lru_cache(maxsize=1)(terms_of)
    sizes = unindexed.filter(pk__in=run.state["turns"]).values_list("pk", "tokens")
    for some in batches(sizes, lambda row: row[1]):
        turns = unindexed.filter(pk__in=[turn_id for turn_id, _ in some]).prefetch_related("conversation")
        pieces = {turn: pieces_read_with(turn) for turn in turns}
        read = {turn: spelt(searchable_text(pieces[turn])) for turn in turns}
        with run.step():
            lock_user(run.job.owner_id or 0)
            # Meanwhile one may have been erased, or redacted, which indexes it anew.
            still = set(turns.values_list("pk", flat=True))
            sources = [piece.pk for each in pieces.values() for piece in each]
            rows = Turn.objects.filter(pk__in=sources).values_list("pk", "stored_parts", "instruction")
            now = {key: words for key, *words in rows}
            SearchEntry.objects.bulk_create(
                entry_for(turn, terms)
                for turn, terms in read.items()
                if terms
                and turn.pk in still
                and all(now.get(each.pk) == [each.stored_parts, each.instruction] for each in pieces[turn])
            )
    with run.step():
        run.end()


def reindex(run: Run) -> None:
    """Spells the entries of an earlier release out again."""
    entries = SearchEntry.objects.order_by("pk")
    sizes = entries.values_list("pk", "turn__tokens")
    while some := next(batches(sizes.filter(pk__gt=run.state["after"])[:MOST_ROWS], lambda row: row[1]), []):
        keys = [key for key, _ in some]
        changed = {}
        for entry in entries.filter(pk__in=keys).select_related("turn__conversation"):
            text = entry_for(entry.turn, terms_of(searchable_text(pieces_read_with(entry.turn)))).text
            if text != entry.text:
                changed[entry.pk] = text
        with run.step():
            # An entry that a redaction has replaced meanwhile has another key.
            update_all(SearchEntry, "text", changed)
            run.save(after=keys[-1])
    with run.step():
        run.end()
