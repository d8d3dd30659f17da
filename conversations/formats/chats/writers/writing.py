"""What the writers of other apps' formats have in common."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import BinaryIO

from conversations.core.nesting import MOST_LEVELS, is_deeper_than
from conversations.core.parts import File, Reasoning, Text, ToolCall, ToolResult, split_into_cycles
from conversations.formats.chats.chat import Chat, ChatTurn, FileReader
from conversations.formats.chats.values import Json, as_dict, parse_inner

_UNKNOWN_TIME = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True)
class CycleParts:
    """Most formats need a message for each model call in a reply, and another for its tools' results."""

    content: list[Text | Reasoning | File]
    calls: list[ToolCall]
    results: list[ToolResult]


def cycles_of(turn: ChatTurn) -> list[CycleParts]:
    """At least one."""
    return [
        CycleParts(
            [part for part in cycle if isinstance(part, Text | Reasoning | File)],
            [part for part in cycle if isinstance(part, ToolCall)],
            [part for part in cycle if isinstance(part, ToolResult)],
        )
        for cycle in split_into_cycles(turn.parts) or [[]]
    ]


def branches_of(chat: Chat) -> Iterator[list[ChatTurn]]:
    """The path to each branch's end, depth first, so that joining them again leaves siblings in order."""
    children: dict[str | None, list[ChatTurn]] = {}
    for turn in reversed(chat.turns):
        children.setdefault(turn.parent, []).append(turn)
    path: list[ChatTurn] = []
    waiting = [(0, root) for root in children.get(None, [])]
    while waiting:
        depth, turn = waiting.pop()
        path[depth:] = [turn]
        waiting += ((depth + 1, child) for child in children.get(turn.id, []))
        if all(child.quote and child.starts_branch for child in children.get(turn.id, [])):
            yield path.copy()


def time_of(turn: ChatTurn, chat: Chat) -> datetime:
    return turn.created_at or chat.created_at or _UNKNOWN_TIME


def arguments_of(call: ToolCall) -> Json:
    """For formats that take only an object, which is not always what the model wrote."""
    arguments = parse_inner(call.arguments or "{}")
    is_plain = isinstance(arguments, dict) and not is_deeper_than(MOST_LEVELS, arguments)
    return as_dict(arguments) if is_plain else {"input": call.arguments}


def in_base64(file: File, files: FileReader) -> str:
    return b64encode(files.data(file)).decode()


def data_url(file: File, files: FileReader) -> str:
    return f"data:{file.media_type};base64,{in_base64(file, files)}"


def as_json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()


def write_array(items: Iterable[Json], out: BinaryIO) -> None:
    out.write(b"[")
    for index, item in enumerate(items):
        out.write(b",\n" if index else b"\n")
        out.write(as_json(item))
    out.write(b"\n]\n")
