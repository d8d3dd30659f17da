"""A selection of conversations, as data for a reviewer: every turn, or the replies that users compared."""

import csv
import json
from codecs import BOM_UTF8, getwriter
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import IO, Any

from conversations.core.vocabulary import SENT_TO_MODELS, Rating, Role
from conversations.models import Conversation, RequestRecord, Turn
from conversations.queries.paths import path_to

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")  # noqa: RUF001 (Excel reads the wide forms too)
_COLUMNS = (
    *("conversation", "user", "title", "turn", "parent", "created_at", "role", "status", "model"),
    *("written_by_user", "pruned", "rating", "redaction", "input_tokens", "output_tokens", "cost"),
    *("error", "files", "text"),
)


def write_jsonl(conversations: Iterable[Conversation], out: IO[bytes]) -> None:
    _write_lines((_row(turn) | {"parts": turn.stored_parts} for turn in _turns_of(conversations)), out)


def write_csv(conversations: Iterable[Conversation], out: IO[bytes]) -> None:
    # Without the mark, Excel reads it in the machine's own code page.
    out.write(BOM_UTF8)
    writer = csv.writer(getwriter("utf-8")(out), quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    writer.writerows(map(_as_text, _row(turn).values()) for turn in _turns_of(conversations))


def write_pairs(conversations: Iterable[Conversation], out: IO[bytes]) -> None:
    _write_lines((pair for conversation in conversations for pair in _pairs_in(conversation)), out)


def _write_lines(rows: Iterable[dict[str, Any]], out: IO[bytes]) -> None:
    for row in rows:
        out.write(json.dumps(row, default=str).encode() + b"\n")


def _turns_of(conversations: Iterable[Conversation]) -> Iterator[Turn]:
    for conversation in conversations:
        yield from conversation.turns.present().prefetch_related("prune_batch").order_by("sequence")


def _row(turn: Turn) -> dict[str, Any]:
    conversation, usage = turn.conversation, turn.usage
    values = (
        *(conversation.id, conversation.owner.username, conversation.title, turn.id, turn.parent_id),
        *(turn.created_at.isoformat(), turn.role, turn.status, turn.model, turn.written_by_user),
        *(turn.is_in_trash, turn.rating, turn.redaction, usage.input_tokens, usage.output_tokens),
        *(usage.cost, turn.error, "\n".join(file.name for file in turn.files), turn.text),
    )
    return dict(zip(_COLUMNS, values, strict=True))


def _as_text(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    is_risky = isinstance(value, str) and (
        value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
    )
    return f"'{value}" if is_risky else value


def _pairs_in(conversation: Conversation) -> Iterator[dict[str, Any]]:
    rated = defaultdict(list)
    for reply in conversation.turns.present().exclude(rating="").filter(redaction="").order_by("sequence"):
        if reply.text:
            rated[reply.parent_id].append(reply)
    for parent_id, siblings in rated.items():
        good, bad = ([reply for reply in siblings if reply.rating == rating] for rating in Rating)
        above = path_to(parent_id).filter(status__in=SENT_TO_MODELS, left_out=False)
        for chosen, rejected in product(good, bad):
            yield {
                "prompt": [*_system_message(chosen), *(_message(turn) for turn in above if turn.text)],
                "chosen": [_message(chosen)],
                "rejected": [_message(rejected)],
                "conversation": conversation.id,
                "chosen_by": _author_of(chosen),
                "rejected_by": _author_of(rejected),
            }


def _system_message(reply: Turn) -> list[dict[str, str]]:
    record = RequestRecord.objects.filter(reply=reply).first()
    prompt = record.system_prompt if record else reply.conversation.system_prompt
    return [{"role": "system", "content": prompt.text}] if prompt else []


def _message(turn: Turn) -> dict[str, str]:
    return {"role": "assistant" if turn.role == Role.ASSISTANT else "user", "content": turn.text}


def _author_of(reply: Turn) -> str:
    return "the user" if reply.written_by_user else reply.model
