"""Builds a reply's requests from its record. Sending one and showing it later use this same code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, starmap, takewhile
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from conversations.context.budget import Selection
from conversations.context.carrying_on import seam_after
from conversations.context.file_content import FileContent
from conversations.context.file_tokens import page_tokens, tokens_saved_by_placeholders
from conversations.context.history import build_history, files_sent
from conversations.context.named_files import NamedFileContent
from conversations.context.past import PastTurn, as_read
from conversations.context.rework import tokens_for, with_rework
from conversations.context.stripped_files import StrippedFileContent
from conversations.context.summaries import system_text
from conversations.core.errors import Conflict, NotFound
from conversations.core.parts import Part, load_parts, split_into_cycles
from conversations.core.requests import Capabilities, ModelRequest, ToolSpec
from conversations.core.rework import NO_REWORK
from conversations.core.tokens import text_tokens, tool_tokens, turn_tokens
from conversations.core.vocabulary import SENT_TO_MODELS, Role
from conversations.db.prepared import prepared
from conversations.models import RequestRecord, Summary, Turn
from conversations.queries.files import StoredFiles
from conversations.queries.paths import path_to
from conversations.queries.reworks import rework_for

_PAST_FIELDS = ("role", "status", "stored_parts", "finish_reason", "depth")


@dataclass(frozen=True)
class Rebuilt:
    request: ModelRequest
    notices: list[str]
    """What the model could not be given."""
    awaits_summary: bool


def record_of(reply: Turn) -> RequestRecord:
    records = RequestRecord.objects.select_related("system_prompt", "settings", "capabilities", "summary")
    record = records.filter(reply=reply).first()
    if record is None:
        raise NotFound("No model was asked for this turn, so it has no request.")
    return record


def request_after(reply: Turn, own_parts: Sequence[Part], record: RequestRecord | None = None) -> Rebuilt:
    """The request that follows these parts of the reply, built as when the reply began."""
    record = record or record_of(reply)
    build = _BUILDERS.get(record.history_version)
    if build is None:
        raise Conflict(
            "This reply's request was made by a later version of Coppice (history version "
            f"{record.history_version}). Upgrade Coppice to see it."
        )
    rebuilt = build(reply, own_parts, record)
    limit = next(iter(record.output_limits[len(split_into_cycles(own_parts)) :]), None)
    return replace(rebuilt, request=rebuilt.request.limited_to(limit))


def _build(
    content_type: type[FileContent],
    arrange: Callable[[list[PastTurn], int], list[PastTurn]],
    reply: Turn,
    own_parts: Sequence[Part],
    record: RequestRecord,
    *,
    with_drawn: bool = False,
    for_writers: bool = False,
) -> Rebuilt:
    """`for_writers` brings what version 5 added: a take's instruction, and going on from any word."""
    selection, summary = _context_of(reply, record, len(split_into_cycles(own_parts)))
    tools = [ToolSpec.model_validate(definition) for definition in _tools_of(reply.id)]
    system = system_text(
        record.system_prompt.whole if record.system_prompt else "",
        _facts_of(reply.id),
        summary.text if summary else "",
    )
    rows = _sent(reply.parent_id, selection.cut, list(selection.pinned), list(selection.unsent))
    turns = list(starmap(_past_turn, rows))
    arranged = arrange(turns, selection.cut)
    model = Capabilities.model_validate(record.capabilities.values)
    seam, rework = None, NO_REWORK
    if for_writers:
        rework, depth = rework_for(reply, is_continuation=bool(_last_pieces(arranged)))
        arranged = with_rework(arranged, rework, depth)
        seam = seam_after(_last_pieces(arranged), model, record.settings.values)
    history = build_history(
        system,
        arranged,
        model,
        StoredFiles(),
        own_parts=own_parts,
        tools_offered=bool(tools),
        content_type=content_type,
        with_drawn=with_drawn,
        seam=seam,
    )
    tools.sort(key=lambda tool: tool.name)
    model_id = reply.model.partition("/")[2]
    notices = list(dict.fromkeys([*reply.notices, *history.notices]))
    tokens = (
        text_tokens(system) + sum(map(tool_tokens, tools)) + _tokens_of(turns, model) + tokens_for(rework)
    )
    tokens += (turn_tokens(own_parts) if own_parts else 0) + (
        selection.sizes.surplus if selection.sizes else 0
    )
    cut_reply = [] if own_parts else [part for piece in _last_pieces(arranged) for part in piece.parts]
    request = ModelRequest(
        model_id,
        history.messages,
        record.settings.values,
        tools,
        tokens,
        cut_reply,
        model,
        None if own_parts else seam,
    )
    return Rebuilt(request, notices, awaits_summary=record.summary_budget is not None)


def _context_of(reply: Turn, record: RequestRecord, earlier_calls: int) -> tuple[Selection, Summary | None]:
    selection = Selection.model_validate(record.selection)
    then = next((cut for cut in selection.earlier if earlier_calls < cut.calls), None)
    if then is None:
        return selection, record.summary
    summaries = Summary.objects.filter(last_turn__in=path_to(reply.parent_id))
    summary = next((each for each in summaries if each.digest == then.summary), None)
    return selection.model_copy(update={"cut": then.cut, "pinned": then.pinned}), summary


def _last_pieces(turns: Sequence[PastTurn]) -> list[PastTurn]:
    """Those of the last reply. None if a message follows it."""
    return list(takewhile(lambda turn: turn.role == Role.ASSISTANT, reversed(turns)))[::-1]


def _tokens_of(turns: Sequence[PastTurn], model: Capabilities) -> int:
    sent = [turn for turn in turns if turn.status in SENT_TO_MODELS]
    files = [file for turn in sent for file in files_sent(turn.role, turn.parts)]
    saved = sum(tokens_saved_by_placeholders(turn.parts, model) for turn in sent)
    return sum(turn_tokens(turn.parts) for turn in sent) - saved + sum(page_tokens(files[::-1], model))


def _as_stored(turns: list[PastTurn], cut: int) -> list[PastTurn]:
    return turns


# By `RequestRecord.history_version`. Stored replies need every one that was ever released.
_BUILDERS = {
    1: partial(_build, FileContent, _as_stored),
    2: partial(_build, StrippedFileContent, _as_stored),
    3: partial(_build, StrippedFileContent, as_read),
    4: partial(_build, NamedFileContent, as_read, with_drawn=True),
    5: partial(_build, NamedFileContent, as_read, with_drawn=True, for_writers=True),
}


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
    return list(starmap(_past_turn, turns.values_list(*_PAST_FIELDS)))


def _past_turn(role: str, status: str, stored_parts: Any, finish_reason: str, depth: int) -> PastTurn:
    return PastTurn(role, status, load_parts(stored_parts), finish_reason, depth)


@prepared
def _sent(end_id: UUID | None, cut: int, pinned: list[int], left_out: list[int]) -> QuerySet[Turn, Any]:
    kept = path_to(end_id).filter(Q(depth__gte=cut) | Q(depth__in=pinned))
    return kept.exclude(depth__in=left_out).values_list(*_PAST_FIELDS)


@prepared
def _tools_of(reply_id: UUID) -> QuerySet[Any, Any]:
    links = RequestRecord.tools.through.objects.filter(requestrecord=reply_id)
    return links.values_list("tooldefinition__definition", flat=True)


@prepared
def _facts_of(reply_id: UUID) -> QuerySet[Any, str]:
    links = RequestRecord.facts.through.objects.filter(requestrecord=reply_id)
    return links.order_by("fact").values_list("fact__text", flat=True)
