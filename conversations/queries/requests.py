"""Builds a reply's requests from its record. Sending one and showing it later use this same code."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from django.db.models import Q, QuerySet

from conversations.context.budget import Selection
from conversations.context.history import PastTurn, build_history
from conversations.context.summaries import system_text
from conversations.core.errors import NotFound
from conversations.core.parts import Part, load_parts, split_into_cycles
from conversations.core.requests import Capabilities, ModelRequest, ToolSpec
from conversations.core.tokens import text_tokens, tool_tokens, turn_tokens
from conversations.core.vocabulary import SENT_TO_MODELS
from conversations.models import RequestRecord, Turn
from conversations.queries.files import StoredFiles
from conversations.queries.paths import path_to


@dataclass(frozen=True)
class Rebuilt:
    request: ModelRequest
    notices: list[str]
    """What the model could not be given."""
    awaits_summary: bool
    tokens: int
    """An estimate, made as the meter's is."""


def record_of(reply: Turn) -> RequestRecord:
    records = RequestRecord.objects.select_related("system_prompt", "settings", "capabilities", "summary")
    record = records.filter(reply=reply).first()
    if record is None:
        raise NotFound("No model was asked for this turn, so it has no request.")
    return record


def request_after(reply: Turn, own_parts: Sequence[Part]) -> Rebuilt:
    """The request that follows these parts of the reply."""
    record = record_of(reply)
    selection = Selection.model_validate(record.selection)
    sent = path_to(reply.parent_id).filter(Q(depth__gte=selection.cut) | Q(depth__in=selection.pinned))
    tools = [ToolSpec.model_validate(tool.definition) for tool in record.tools.all()]
    system = system_text(
        record.system_prompt.text if record.system_prompt else "",
        [fact.text for fact in record.facts.all()],
        record.summary.text if record.summary else "",
    )
    turns = past_turns(sent.exclude(depth__in=selection.left_out))
    history = build_history(
        system,
        turns,
        Capabilities.model_validate(record.capabilities.values),
        StoredFiles(),
        own_parts=own_parts,
        tools_offered=bool(tools),
    )
    tools.sort(key=lambda tool: tool.name)
    model_id = reply.model.partition("/")[2]
    request = ModelRequest(model_id, history.messages, record.settings.values, tools)
    notices = list(dict.fromkeys([*reply.notices, *history.notices]))
    said = [*(turn.parts for turn in turns if turn.status in SENT_TO_MODELS), *filter(None, [own_parts])]
    tokens = text_tokens(system) + sum(map(tool_tokens, tools)) + sum(map(turn_tokens, said))
    return Rebuilt(request, notices, awaits_summary=record.summary_budget is not None, tokens=tokens)


def cycle_count(reply: Turn) -> int:
    """Includes a call that is under way, or that was lost with its server."""
    return max(1, len(reply.stored_cycles), len(split_into_cycles(reply.parts)))


def request_of(reply: Turn, cycle: int | None = None) -> Rebuilt:
    """What was sent in that cycle, counting from 1. By default the last, which holds all the others."""
    count = cycle_count(reply)
    if cycle is not None and not 1 <= cycle <= count:
        raise NotFound(f"This reply has no cycle {cycle}. It has {count}.")
    earlier = split_into_cycles(reply.parts)[: (cycle or count) - 1]
    return request_after(reply, list(chain.from_iterable(earlier)))


def past_turns(turns: QuerySet[Turn]) -> list[PastTurn]:
    rows = turns.values_list("role", "status", "stored_parts")
    return [PastTurn(role, status, load_parts(parts)) for role, status, parts in rows]
