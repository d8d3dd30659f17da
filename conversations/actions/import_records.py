"""Stores what sits beside imported turns: names, sources, facts, summaries, and what replies were sent."""

import json
from functools import cache
from typing import Any
from uuid import UUID

from pydantic import ValidationError

from conversations.actions.import_rows import Graft
from conversations.actions.requests import definition_row, settings_row
from conversations.context.budget import Selection
from conversations.core.errors import Invalid
from conversations.core.tokens import text_tokens
from conversations.formats.chats.chat import ChatRequest
from conversations.models import Conversation, RequestRecord, Source, Summary, Turn
from conversations.models.branches import BRANCH_NAME_LENGTH
from conversations.queries.known_turns import key_of


def store_labels(conversation: Conversation, graft: Graft) -> None:
    """One on a turn that was already here stays as the user has left it."""
    new_ids = {turn.id for turn in graft.new}
    for label in graft.chat.labels:
        if label.tip in new_ids and (label.name or label.is_main):
            name = "" if label.is_main else label.name[:BRANCH_NAME_LENGTH]
            # A file's own branches may share a name, but there is only one main line.
            may_repeat = name and not conversation.last_sequence
            if may_repeat or not conversation.labels.filter(name=name).exists():
                conversation.labels.create(
                    tip_id=graft.positions[label.tip].id,
                    name=name,
                    is_main=label.is_main,
                    has_followed=label.has_followed,
                )


def store_sources(graft: Graft) -> None:
    def turn_id(source_id: str) -> UUID:
        # One that the file lacks shows as deleted.
        return graft.positions[source_id].id if source_id in graft.positions else key_of(source_id)

    Source.objects.bulk_create(
        Source(
            note_id=graft.positions[turn.id].id, turn_id=turn_id(source.turn), turn_count=source.turn_count
        )
        for turn in graft.new
        for source in turn.sources
    )


class ContextRows:
    """Each is stored when it is first needed, as turns that were already here have theirs."""

    def __init__(self, conversation: Conversation, graft: Graft) -> None:
        self._graft, chat = graft, graft.chat
        self._fact = cache(lambda index: conversation.facts.create(text=chat.facts[index]).pk)
        self._prompt = cache(
            lambda index: conversation.system_prompts.create(text=chat.system_prompts[index])
        )
        self._tool = cache(lambda index: definition_row(chat.tool_definitions[index].model_dump()))
        self._settings = cache(lambda text: settings_row(json.loads(text)))
        self._summary = cache(self._store_summary)

    def store(self) -> None:
        chat, new_ids = self._graft.chat, {turn.id for turn in self._graft.new}
        # In the file's order, which is the order in which facts are sent and summaries replace each other.
        used = {turn.fact for turn in self._graft.new}
        used.update(*(turn.request.facts for turn in self._graft.new if turn.request))
        for index in sorted(index for index in used if index is not None):
            self._fact(index)
        for index, summary in enumerate(chat.summaries):
            if summary.last_turn in new_ids:
                self._summary(index)
        for turn in self._graft.new:
            if turn.fact is not None:
                turn_id = self._graft.positions[turn.id].id
                Turn.objects.filter(pk=turn_id).update(fact=self._fact(turn.fact))
        self._store_requests()

    def _store_requests(self) -> None:
        asked = [
            (self._graft.positions[turn.id].id, turn.request) for turn in self._graft.new if turn.request
        ]
        records = [
            RequestRecord(
                reply_id=reply_id,
                history_version=request.history_version,
                capabilities=self._settings(request.capabilities.model_dump_json()),
                settings=self._settings(json.dumps(request.settings)),
                selection=_selection(request),
                system_prompt=None if request.system_prompt is None else self._prompt(request.system_prompt),
                summary=None if request.summary is None else self._summary(request.summary),
                summary_budget=request.summary_budget,
            )
            for reply_id, request in asked
        ]
        RequestRecord.objects.bulk_create(records)
        for record, (_, request) in zip(records, asked, strict=True):
            record.facts.add(*map(self._fact, request.facts))
            record.tools.add(*map(self._tool, request.tools))

    def _store_summary(self, index: int) -> Summary:
        summary = self._graft.chat.summaries[index]
        return Summary.objects.create(
            **summary.model_dump(exclude={"last_turn"}),
            last_turn_id=self._graft.positions[summary.last_turn].id,
            tokens=text_tokens(summary.text),
        )


def _selection(request: ChatRequest) -> dict[str, Any]:
    try:
        return Selection.model_validate(request.selection).model_dump(exclude_defaults=True)
    except ValidationError:
        raise Invalid("A reply's record of which turns it was sent is not valid.") from None
