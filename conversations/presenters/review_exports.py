"""A selection of conversations, as data for a reviewer."""

import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

from conversations.models import Conversation, Turn
from conversations.presenters.spreadsheets import write_table

_COLUMNS = (
    *("conversation", "user", "title", "turn", "parent", "created_at", "role", "status", "model"),
    *("written_by_user", "pruned", "rating", "redaction", "input_tokens", "output_tokens", "cost"),
    *("error", "files", "text", "system_prompt", "instruction", "carried", "setup"),
)


def write_jsonl(conversations: Iterable[Conversation], out: IO[bytes]) -> None:
    rows = (_row(turn, prompt) | {"parts": turn.stored_parts} for turn, prompt in _turns_of(conversations))
    write_lines(rows, out)


def write_csv(conversations: Iterable[Conversation], out: IO[bytes]) -> None:
    write_table(_COLUMNS, (_row(*each).values() for each in _turns_of(conversations)), out)


def write_lines(rows: Iterable[dict[str, Any]], out: IO[bytes]) -> None:
    for row in rows:
        out.write(json.dumps(row, default=str).encode() + b"\n")


def _turns_of(conversations: Iterable[Conversation]) -> Iterator[tuple[Turn, str]]:
    """Each with the system prompt that it was sent, if it is a model's reply."""
    for conversation in conversations:
        turns = (
            conversation.turns.present().prefetch_related("prune_batch", "setup_change").order_by("sequence")
        )
        prompts = {row.pk: row.whole for row in conversation.system_prompts.all()}
        records = conversation.turns.values_list("pk", "request__system_prompt")
        sent = {turn_id: prompts.get(prompt_id, "") for turn_id, prompt_id in records if prompt_id}
        yield from ((turn, sent.get(turn.id, "")) for turn in turns)


def _row(turn: Turn, system_prompt: str) -> dict[str, Any]:
    conversation, usage = turn.conversation, turn.usage
    values = (
        *(conversation.id, conversation.owner.username, conversation.title, turn.id, turn.parent_id),
        *(turn.created_at.isoformat(), turn.role, turn.status, turn.model, turn.written_by_user),
        *(turn.is_in_trash, turn.rating, turn.redaction, usage.input_tokens, usage.output_tokens),
        *(usage.cost, turn.error, "\n".join(file.name for file in turn.files), turn.text, system_prompt),
        *(turn.instruction, turn.is_carried, turn.change.as_json() or None),
    )
    return dict(zip(_COLUMNS, values, strict=True))
