"""The latest count that a model gave on a path."""

from collections.abc import Sequence
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from conversations.context.budget import Selection
from conversations.context.counts import Count
from conversations.context.dropping import DROPPED
from conversations.core.parts import Part, Reasoning, load_parts, split_into_cycles, text_of
from conversations.core.tokens import turn_tokens
from conversations.core.usage import Cycle, Usage
from conversations.db.prepared import prepared
from conversations.models import RequestRecord
from conversations.queries.paths import Step

# A reply that was stopped or failed has no count.
_REPLIES_TRIED = 3


def latest_count(path: Sequence[Step], model_name: str) -> Count | None:
    """Only the same model's, since each counts words and pictures in its own way."""
    own = (depth for depth in reversed(range(len(path))) if path[depth].model == model_name)
    for depth in islice(own, _REPLIES_TRIED):
        for stored, summary_tokens, stored_cycles, stored_parts, notices in _counted(path[depth].id):
            selection = Selection.model_validate(stored)
            earlier = selection.calls_before_cut
            usages = [Cycle.model_validate(cycle).usage for cycle in stored_cycles][earlier:]
            is_whole = not any(DROPPED in notice for notice in notices)
            if selection.sizes and usages and is_whole and all(map(_is_counted, usages)):
                cycles = split_into_cycles(load_parts(stored_parts))
                own_tokens = sum(map(turn_tokens, cycles[:earlier]))
                sent = usages[0].input_tokens - own_tokens - (summary_tokens or 0)
                # Tool results are counted as the next call's input.
                written = own_tokens + usages[-1].input_tokens - usages[0].input_tokens
                written += _tokens_of_last(cycles[-1] if cycles else [], usages[-1])
                return Count(depth, selection, selection.sizes, sent, max(0, written))
    return None


def _is_counted(usage: Usage) -> bool:
    return bool(usage.input_tokens) and not usage.estimated


def _tokens_of_last(parts: Sequence[Part], usage: Usage) -> int:
    """Reasoning is counted as output but is not sent back, and some models do not show theirs."""
    has_reasoned = any(isinstance(part, Reasoning) for part in parts)
    text = text_of(parts)
    if has_reasoned or not len(text.split()) <= usage.output_tokens <= len(text.encode()):
        return turn_tokens(parts)
    return turn_tokens([]) + usage.output_tokens


@prepared
def _counted(reply_id: UUID) -> QuerySet[RequestRecord, Any]:
    return RequestRecord.objects.filter(reply=reply_id).values_list(
        "selection", "summary__tokens", "reply__stored_cycles", "reply__stored_parts", "reply__notices"
    )
