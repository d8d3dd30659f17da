"""Stores what sits beside imported turns: names, sources, facts, setups, summaries and requests."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from pydantic import ValidationError

from conversations.actions.imports.rows import Graft
from conversations.actions.imports.setups import without_tools
from conversations.actions.replies.requests import definition_row, settings_row
from conversations.actions.setups import change_row
from conversations.context.budget import Selection
from conversations.core.batches import batches
from conversations.core.errors import Invalid
from conversations.core.tokens import text_tokens
from conversations.formats.chats.chat import ChatLabel, ChatRequest, ChatTurn
from conversations.models import Conversation, RequestRecord, Source, Summary, Turn
from conversations.models.branches import BRANCH_NAME_LENGTH

# A record costs several statements.
_TURNS_AT_ONCE = 50


def pieces_beside_turns(conversation: Conversation, graft: Graft) -> Iterator[Callable[[], object]]:
    """Each piece is work for one short transaction. A turn that was already here keeps what it has."""
    chat, new_ids, rows = graft.chat, {turn.id for turn in graft.new}, _ContextRows(conversation, graft)
    for labels in batches(label for label in chat.labels if label.tip in new_ids):
        yield partial(_store_labels, conversation, graft, labels)
    # In the file's order, which is the order in which facts are sent and summaries replace each other.
    used = {turn.fact for turn in graft.new}.union(
        *(turn.request.facts for turn in graft.new if turn.request)
    )
    for facts in batches(sorted(index for index in used if index is not None)):
        yield partial(list, map(rows.fact, facts))
    for summaries in batches(index for index, each in enumerate(chat.summaries) if each.last_turn in new_ids):
        yield partial(list, map(rows.summary, summaries))
    with_more = (
        turn for turn in graft.new if turn.sources or turn.request or turn.setup or turn.fact is not None
    )
    for turns in batches(with_more, most_rows=_TURNS_AT_ONCE):
        yield partial(rows.store, turns)


def _store_labels(conversation: Conversation, graft: Graft, labels: Sequence[ChatLabel]) -> None:
    for label in labels:
        if label.name or label.is_main:
            name = "" if label.is_main else label.name[:BRANCH_NAME_LENGTH]
            # A file's own branches may share a name, but there is only one main line.
            may_repeat = name and not conversation.last_sequence
            if may_repeat or not conversation.labels.filter(name=name).exists():
                conversation.labels.create(turn=_turn_for(label, graft), name=name, is_main=label.is_main)


def _turn_for(label: ChatLabel, graft: Graft) -> Turn:
    end = Turn.objects.get(pk=graft.positions[label.tip].id)
    # One that came down from above passes to whichever take is gone on from.
    above = end.parent_id if label.has_followed else None
    given_at = graft.id_of(label.turn) if label.turn in graft.positions else above
    return Turn.objects.filter(pk__in=[given_at], branch_id=end.branch_id).first() or end


def _store_sources(graft: Graft, turns: Sequence[ChatTurn]) -> None:
    """One that the file lacks shows as deleted."""
    Source.objects.bulk_create(
        Source(
            note_id=graft.positions[turn.id].id,
            turn_id=graft.id_or_key_of(source.turn),
            turn_count=source.turn_count,
        )
        for turn in turns
        for source in turn.sources
    )


class _ContextRows:
    """Each is stored when it is first needed, as turns that were already here have theirs."""

    def __init__(self, conversation: Conversation, graft: Graft) -> None:
        self._graft, chat = graft, graft.chat
        self.fact = cache(lambda index: conversation.facts.create(text=chat.facts[index]).pk)
        self._prompt = cache(
            lambda index: conversation.system_prompts.create(text=chat.system_prompts[index])
        )
        self._tool = cache(lambda index: definition_row(chat.tool_definitions[index].model_dump()))
        self._settings = cache(lambda text: settings_row(json.loads(text)))
        self.summary = cache(self._store_summary)
        self._change = cache(lambda change: change_row(conversation, without_tools(change)))

    def store(self, turns: Sequence[ChatTurn]) -> None:
        _store_sources(self._graft, turns)
        for turn in turns:
            row = Turn.objects.filter(pk=self._graft.positions[turn.id].id)
            if turn.fact is not None:
                row.update(fact=self.fact(turn.fact))
            if turn.setup:
                row.update(setup_change=self._change(turn.setup))
        asked = [(self._graft.positions[turn.id].id, turn.request) for turn in turns if turn.request]
        records = [
            RequestRecord(
                reply_id=reply_id,
                history_version=request.history_version,
                capabilities=self._settings(request.capabilities.model_dump_json()),
                settings=self._settings(json.dumps(request.settings)),
                output_limits=request.output_limits,
                selection=_selection(request),
                system_prompt=None if request.system_prompt is None else self._prompt(request.system_prompt),
                summary=None if request.summary is None else self.summary(request.summary),
                summary_budget=request.summary_budget,
            )
            for reply_id, request in asked
        ]
        RequestRecord.objects.bulk_create(records)
        for record, (_, request) in zip(records, asked, strict=True):
            record.facts.add(*map(self.fact, request.facts))
            record.tools.add(*map(self._tool, request.tools))

    def _store_summary(self, index: int) -> Summary | None:
        summary = self._graft.chat.summaries[index]
        if summary.last_turn not in self._graft.positions:
            return None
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
