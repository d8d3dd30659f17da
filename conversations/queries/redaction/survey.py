"""Follows a redaction from conversation to conversation, and counts all that it will hit."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import Q

from conversations.core.batches import batches, is_light
from conversations.core.parts import File
from conversations.core.scrubbing import is_distinctive
from conversations.models import Attachment, Conversation, Summary, Turn
from conversations.queries.redaction.hits import Candidates, candidates, places_of
from conversations.queries.redaction.seams import words_across_seams
from conversations.queries.redaction.target import Changes, Target
from conversations.queries.replies import whole_around
from conversations.queries.titles import title_from, titles_from
from conversations.queries.traces import relatives_of, reworks_of, with_copies_and_notes, with_split_offs
from conversations.rendering.preview import gist_of
from conversations.stored.registry import FILES, TURNS, WITH_WORDS
from conversations.stored.table import Table

_TITLE = "Redacted conversation"
# One transaction can rewrite these.
_FEW_HITS = 60
_MOST_EXAMPLES = 300

Place = tuple[UUID | None, int]
"""A conversation, or None for what is outside them all, and its owner."""


@dataclass
class Hits:
    counts: Counter[str] = field(default_factory=Counter)
    """By the table's label."""
    examples: list[tuple[Table, Any]] = field(default_factory=list)
    """The rows' keys, but for a very large redaction's."""


def target_of(turn: Turn, words: Sequence[str]) -> Target:
    """The turn, with every piece if it is a reply, its copies and the notes that draw on it go whole."""
    whole = whole_around(turn)
    stubs = {stub for piece in whole.pieces for stub in with_copies_and_notes(piece).values()}
    text = whole.text.strip()
    files: list[File] = [file for stub in stubs for file in stub.files]
    reworks = reworks_of(stubs)
    return Target(
        words=list(words),
        whole_text=text if is_distinctive(text) else "",
        conversation_ids={each.conversation_id for each in (*stubs, *reworks)},
        rework_ids={each.id for each in reworks},
        stub_ids={stub.id for stub in stubs},
        file_hashes={file.sha256 for file in files},
        file_names={file.name for file in files},
        fact_ids={key for stub in stubs for key in _facts_from(stub)},
    )


def _facts_from(turn: Turn) -> list[int]:
    """Its own, and the one that it became a line of when a reply with several was regenerated."""
    if turn.fact is None:
        return []
    joined = Q(text__contains=f"{turn.fact.text}\n") | Q(text__contains=f"\n{turn.fact.text}")
    return [turn.fact.pk, *turn.conversation.facts.filter(joined).values_list("pk", flat=True)]


class Survey:
    """It widens the target for as long as what is hit has copies, or shares a file."""

    def __init__(self, target: Target, between_reads: Callable[[], None] = lambda: None) -> None:
        self.target, self._between_reads = target, between_reads
        self.places: dict[Place, Hits] = defaultdict(Hits)
        self.count = self.turn_count = self._tokens = self._sum = self._example_count = 0
        self._found: list[Candidates] = []
        self._shared_rows: set[tuple[Table, Any]] = set()
        conversation_ids: set[UUID] = set()
        owner_ids: set[int] = set()
        self._widen()
        while any(pending := (target.conversation_ids - conversation_ids, target.owner_ids - owner_ids)):
            conversation_ids |= pending[0]
            owner_ids |= pending[1]
            self._read(*pending)
            self._widen()

    @property
    def digest(self) -> str:
        """It differs if the words do, or any row that they hit."""
        return hashlib.sha256(repr((sorted(self.target.words), self._sum)).encode()).hexdigest()

    @property
    def few(self) -> list[Candidates] | None:
        """Every hit, unless they are too many for one transaction."""
        return self._found if self.count <= _FEW_HITS and is_light(self._tokens) else None

    def _widen(self) -> None:
        target = self.target
        # A split-off takes the title and the system prompt, even when its own turns never said it.
        target.conversation_ids |= with_split_offs(target.conversation_ids)
        for some in batches(target.conversation_ids):
            target.owner_ids.update(Conversation.objects.filter(pk__in=some).values_list("owner", flat=True))
        same_file = Attachment.objects.filter(
            file__in=target.file_hashes, turn__conversation__owner__in=target.owner_ids
        )
        target.conversation_ids.update(same_file.values_list("turn__conversation", flat=True))

    def _read(self, conversation_ids: Collection[UUID], owner_ids: Collection[int]) -> None:
        # Files decide which turns are hit, and turns which titles and summaries are.
        for files in self._hits(FILES, conversation_ids, owner_ids):
            self.target.file_hashes.update(file.pk for file in files)
        for earlier, end, later, start in words_across_seams(self.target.scrubber, conversation_ids):
            self.target.cut_ends[earlier.id], self.target.cut_starts[later.id] = end, start
        summarised = _with_summaries(conversation_ids)
        for turns in self._hits(TURNS, conversation_ids, owner_ids):
            self._follow(turns)
            for turn in turns:
                summarised.get(turn.conversation_id, set()).add(turn.id)
        for conversation_id, turn_ids in summarised.items():
            self.target.summary_ids.update(_summaries_below(conversation_id, turn_ids))
        for table in WITH_WORDS:
            if table not in (FILES, TURNS):
                for _ in self._hits(table, conversation_ids, owner_ids):
                    pass

    def _hits(
        self, table: Table, conversation_ids: Collection[UUID], owner_ids: Collection[int]
    ) -> Iterator[dict[Any, Changes]]:
        for keys in candidates(self.target, table, conversation_ids, owner_ids):
            rows = (row for row in table.rows.filter(pk__in=keys) if (table, row.pk) not in self._shared_rows)
            hit = {row: changes for row in rows if (changes := self.target.changes(table, row))}
            self._count(table, hit)
            self._between_reads()
            yield hit

    def _count(self, table: Table, rows: Collection[Any]) -> None:
        keys = [row.pk for row in rows]
        self._shared_rows.update((table, key) for key in keys if table.is_shared)
        self.count += len(keys)
        self.turn_count += len(keys) if table is TURNS else 0
        self._tokens += sum(row.tokens for row in rows if table is TURNS)
        self._sum += sum(int(hashlib.sha256(f"{table.label} {key}".encode()).hexdigest(), 16) for key in keys)
        if keys and self.count <= _FEW_HITS:
            self._found.append((table, keys))
        for key, conversation_id, owner_id in places_of(table, keys):
            # Someone else's file with the same bytes stays theirs.
            if table is not FILES or owner_id in self.target.owner_ids:
                hits = self.places[conversation_id, owner_id]
                hits.counts[table.label] += 1
                if self._example_count < _MOST_EXAMPLES:
                    hits.examples.append((table, key))
                    self._example_count += 1

    def _follow(self, turns: dict[Turn, Changes]) -> None:
        target = self.target
        target.conversation_ids.update(relative.conversation_id for relative in relatives_of(turns))
        for turn, changes in turns.items():
            if turn.depth <= 1 and "stored_parts" in changes:
                target.titles |= self._titles_made_from(turn)

    def _titles_made_from(self, turn: Turn) -> dict[str, str]:
        """First words may cut a secret short, and a model's title may put it differently."""
        is_stub, gist = (
            turn.id in self.target.stub_ids,
            self.target.scrubber.text(gist_of(turn.parts, turn.quote)),
        )
        new = _TITLE if is_stub else title_from(gist, turn.role)
        titles = dict.fromkeys(titles_from(turn) - {new}, new) if turn.depth == 0 else {}
        is_from_model = turn.conversation.title_source == Conversation.TitleSource.MODEL
        if is_from_model and (is_stub or self.target.scrubber.finds(turn.text)):
            titles[turn.conversation.title] = _TITLE
        return titles


def _with_summaries(conversation_ids: Collection[UUID]) -> dict[UUID, set[UUID]]:
    summaries = (
        Summary.objects.filter(last_turn__conversation__in=some) for some in batches(conversation_ids)
    )
    return {
        key: set() for some in summaries for key in some.values_list("last_turn__conversation", flat=True)
    }


def _summaries_below(conversation_id: UUID, turn_ids: set[UUID]) -> Iterator[int]:
    """A summary may put the words differently. The next message that needs one has it made again."""
    below = set(turn_ids)
    turns = Turn.objects.filter(conversation=conversation_id).order_by("sequence")
    for turn_id, parent_id in turns.values_list("pk", "parent") if below else []:
        if parent_id in below:
            below.add(turn_id)
    summaries = Summary.objects.filter(last_turn__conversation=conversation_id)
    return (key for key, turn_id in summaries.values_list("pk", "last_turn") if turn_id in below)
