"""What a redaction takes out, and what that makes of each stored row."""

from collections.abc import Collection
from functools import cached_property
from typing import Any
from uuid import UUID, uuid4

from django.db.models import Case, Model, Q, TextField, When
from django.db.models.functions import Cast
from django.db.models.lookups import IContains
from pydantic import BaseModel

from conversations.core.parts import Part, Text, dump_parts
from conversations.core.scrubbing import MARK, STUB, Scrubber
from conversations.core.text import as_quotation
from conversations.core.vocabulary import Redaction
from conversations.models import (
    Conversation,
    Fact,
    Preset,
    Share,
    StoredFile,
    Summary,
    ToolDefinition,
    Turn,
    Upload,
)
from conversations.stored.table import Table

Changes = dict[str, Any]
"""New values, by column. For a row that is dropped, it only matters that there are some."""


class Target(BaseModel):
    """All that the job needs, since the turn that it was worked out from is soon gone."""

    words: list[str] = []
    whole_text: str = ""
    conversation_ids: set[UUID] = set()
    owner_ids: set[int] = set()
    stub_ids: set[UUID] = set()
    """The turns that go whole."""
    rework_ids: set[UUID] = set()
    """The takes that hold a copy of such a turn's text, since they were asked to rework it."""
    cut_ends: dict[UUID, str] = {}
    cut_starts: dict[UUID, str] = {}
    """By turn, the two halves of words that a Continue has parted."""
    file_hashes: set[str] = set()
    file_names: set[str] = set()
    fact_ids: set[int] = set()
    summary_ids: set[int] = set()
    titles: dict[str, str] = {}
    """Those that were made from the words, each with the one that takes its place."""

    @cached_property
    def scrubber(self) -> Scrubber:
        return Scrubber(self.words, self.whole_text, self.file_hashes)

    def may_hit(self, table: Table) -> Q:
        """For the database to narrow the rows down."""
        clues = self.scrubber.clues
        if clues is None:
            return Q()
        # A case for each column, since one long chain of OR would be deeper than SQLite allows.
        cases = (
            When(Q(*(IContains(Cast(name, TextField()), clue) for clue in clues), _connector=Q.OR), then=True)
            for name in table.words
        )
        named = self._named_rows(table.model)
        return named | Q(Case(*cases, default=False)) if clues else named

    def changes(self, table: Table, row: Any) -> Changes:
        """Empty if it has nothing to lose."""
        new = {
            name: self.scrubber.value(getattr(row, name)) for name in table.words if name != "stored_parts"
        }
        match row:
            case Turn():
                new |= self._stub(row) if row.id in self.stub_ids else self._scrubbed(row)
            case Conversation() | Share() if row.title in self.titles:
                new["title"] = self.titles[row.title]
            case Fact() if row.pk in self.fact_ids:
                new["text"] = MARK
            case Summary() | StoredFile() if row.pk in self.summary_ids or row.pk in self.file_hashes:
                return {"text": MARK}
            case Upload() if row.file_id in self.file_hashes:
                return {"file": None}
        changed = {
            name: _cut_to_fit(row, name, value) for name, value in new.items() if value != getattr(row, name)
        }
        return changed and changed | _what_follows(row, changed)

    def _named_rows(self, model: type[Model]) -> Q:
        named: dict[type[Model], Q] = {
            Turn: Q(pk__in={*self.stub_ids, *self.cut_ends, *self.cut_starts})
            | Q(parent__in=self.stub_ids)
            | Q(pk__in=self.rework_ids)
            | self._with_files(),
            Conversation: Q(title__in=self.titles),
            Share: Q(title__in=self.titles),
            Fact: Q(pk__in=self.fact_ids),
            Summary: Q(pk__in=self.summary_ids),
            StoredFile: Q(pk__in=self.file_hashes),
            Upload: Q(file__in=self.file_hashes),
        }
        return named.get(model, Q(pk__in=[]))

    def _with_files(self) -> Q:
        attached = StoredFile.objects.filter(pk__in=self.file_hashes).values("attachments__turn")
        return Q(pk__in=attached) | ~Q(notices=[]) if self.file_hashes else Q(pk__in=[])

    def _stub(self, turn: Turn) -> Changes:
        return {
            "stored_parts": dump_parts([Text(text=STUB)]),
            "redaction": Redaction.WHOLE,
            "quote": "",
            "instruction": "",
            "reworked_text": "",
            "notices": [],
            "approvals": {},
            "error": turn.error and MARK,
        }

    def _scrubbed(self, turn: Turn) -> Changes:
        written = parts = turn.parts
        new: Changes = {"notices": self.scrubber.value(_not_about(self.file_names, turn.notices))}
        if turn.id in self.rework_ids and turn.reworked_text:
            new["reworked_text"] = STUB
        if turn.quote and turn.parent_id in self.stub_ids:
            parts, new["quote"] = [*turn.files, Text(text=as_quotation(MARK) + turn.text_after_quote)], MARK
        if (scrubbed := self._without_halves(turn.id, self.scrubber.parts(parts))) != written:
            new |= {"stored_parts": dump_parts(scrubbed), "redaction": turn.redaction or Redaction.WORDS}
        return new

    def _without_halves(self, turn_id: UUID, parts: list[Part]) -> list[Part]:
        texts = [(index, part) for index, part in enumerate(parts) if isinstance(part, Text) and part.text]
        start, end = self.cut_starts.get(turn_id), self.cut_ends.get(turn_id)
        for index, part in texts:
            text = part.text
            if start and part is texts[0][1] and text.startswith(start):
                text = MARK + text.removeprefix(start)
            if end and part is texts[-1][1] and text.endswith(end):
                text = text.removesuffix(end) + MARK
            parts[index] = part if text == part.text else Text(text=text, citations=part.citations)
        return parts


def _not_about(file_names: Collection[str], notices: list[str]) -> list[str]:
    return [notice for notice in notices if not any(name in notice for name in file_names)]


def _cut_to_fit(row: Any, name: str, value: Any) -> Any:
    return value[:longest] if (longest := row._meta.get_field(name).max_length) else value


def _what_follows(row: Model, changed: Changes) -> Changes:
    match row:
        case Conversation():
            # Or a title that a model is still writing from the words would replace it.
            return {"title_source": Conversation.TitleSource.INHERITED}
        case Preset() if "name" in changed:
            # Two may have differed only in the words.
            return {"name": _cut_to_fit(row, "name", f"{row.pk} {changed['name']}")}
        case ToolDefinition():
            # It no longer stands for the tool that its digest was made from.
            return {"digest": uuid4().hex}
    return {}
