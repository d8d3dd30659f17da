"""Copies turns, and the rows beside them, into the conversation that is being split off."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Model

from conversations.actions.tree.copies import id_of_copy, store_copies
from conversations.models import Conversation, Fact, RequestRecord, SetupChange, Summary, SystemPrompt, Turn
from conversations.queries.paths import path_to

_FACT_LINKS, _TOOL_LINKS = RequestRecord.facts.through, RequestRecord.tools.through


class Copier:
    def __init__(self, conversation: Conversation, copies: dict[str, int]) -> None:
        """`copies` has the key of each fact, system prompt, setup and summary that has been copied so far."""
        self._conversation, self._copies = conversation, copies

    def facts_in_order(self) -> list[int]:
        """Those that the path uses. They are sent in the order of their keys, which the copies must keep."""
        path = path_to(self._conversation.origin_id)
        sent = _FACT_LINKS.objects.filter(requestrecord__reply__in=path).values_list("fact", flat=True)
        return sorted({*path.exclude(fact=None).values_list("fact", flat=True), *sent})

    def copy_facts(self, fact_ids: Sequence[int]) -> None:
        for fact_id in fact_ids:
            self._fact(fact_id)

    def system_prompt(self, key: int | None) -> int | None:
        return self._once(SystemPrompt, key, conversation=self._conversation)

    def copy_turns(
        self, turn_ids: Sequence[UUID], following: Mapping[UUID | None, UUID], firsts: Mapping[UUID, UUID]
    ) -> None:
        """Both are by the originals' ids: each turn's child, and the first turn of its branch in the copy."""
        turns = list(Turn.objects.filter(pk__in=turn_ids).order_by("depth"))
        for turn in turns:
            turn.copied_from_id, turn.id = turn.id, self._id(turn.id)
            turn.conversation, turn.parent_id = (
                self._conversation,
                turn.parent_id and self._id(turn.parent_id),
            )
            turn.branch_id, turn.asked_from_id = self._id(firsts[turn.copied_from_id]), None
            turn.sequence, turn.revision = turn.depth + 1, self._conversation.revision
            turn.chosen_child_id = (child_id := following.get(turn.copied_from_id)) and self._id(child_id)
            turn.setup_change_id = self._once(
                SetupChange, turn.setup_change_id, conversation=self._conversation
            )
            turn.fact_id, turn.import_key, turn.rating, turn.prune_batch = (
                self._fact(turn.fact_id),
                None,
                "",
                None,
            )
        store_copies(turns)
        for summary in Summary.objects.filter(last_turn__in=turn_ids).order_by("pk"):
            self._once(Summary, summary.pk, last_turn_id=self._id(summary.last_turn_id))
        self._copy_records(turn_ids)

    def _copy_records(self, reply_ids: Sequence[UUID]) -> None:
        records = list(RequestRecord.objects.filter(reply__in=reply_ids))
        for record in records:
            record.reply_id = self._id(record.reply_id)
            record.system_prompt_id = self.system_prompt(record.system_prompt_id)
            record.summary_id = self._copies.get(_name_of(Summary, record.summary_id))
        RequestRecord.objects.bulk_create(records)
        facts = _FACT_LINKS.objects.filter(requestrecord__in=reply_ids).values_list("requestrecord", "fact")
        _FACT_LINKS.objects.bulk_create(
            _FACT_LINKS(requestrecord_id=self._id(reply_id), fact_id=self._fact(key))
            for reply_id, key in facts
        )
        tools = _TOOL_LINKS.objects.filter(requestrecord__in=reply_ids)
        _TOOL_LINKS.objects.bulk_create(
            _TOOL_LINKS(requestrecord_id=self._id(reply_id), tooldefinition_id=key)
            for reply_id, key in tools.values_list("requestrecord", "tooldefinition")
        )

    def _id(self, turn_id: UUID) -> UUID:
        return id_of_copy(self._conversation.id, turn_id)

    def _fact(self, key: int | None) -> int | None:
        return self._once(Fact, key, conversation=self._conversation)

    def _once(self, model: type[Model], key: int | None, **changes: object) -> int | None:
        name = _name_of(model, key)
        if key and name not in self._copies:
            for row in model._default_manager.filter(pk=key):
                self._copies[name] = _saved_copy(row, **changes).pk
        return self._copies.get(name)


def _name_of(model: type[Model], key: int | None) -> str:
    return f"{model.__name__} {key}"


def _saved_copy(row: Model, **changes: Any) -> Model:
    duplicate = copy.copy(row)
    duplicate.pk, duplicate._state.adding = None, True
    for name, value in changes.items():
        setattr(duplicate, name, value)
    duplicate.save()
    return duplicate
