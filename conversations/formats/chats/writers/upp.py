"""Writes an array of UPP's ThreadJSON, with a thread for each branch."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import BinaryIO
from uuid import UUID

from conversations.core.parts import File, Reasoning, Text, files_of
from conversations.core.vocabulary import Role
from conversations.formats.chats.chat import Chat, ChatTurn, FileReader
from conversations.formats.chats.marks import mark_of
from conversations.formats.chats.values import Json, digest
from conversations.formats.chats.writers.writing import (
    arguments_of,
    branches_of,
    cycles_of,
    in_base64,
    time_of,
    write_array,
)


def write(chats: Iterable[Chat], files: FileReader, out: BinaryIO) -> None:
    write_array((_thread(branch, chat, files) for chat in chats for branch in branches_of(chat)), out)


def _thread(branch: list[ChatTurn], chat: Chat, files: FileReader) -> Json:
    messages = [
        {
            "id": _uuid(chat.id, turn.id, number),
            **message,
            "timestamp": _written(time_of(turn, chat)),
            # The library keeps a message's metadata, and drops every other key that it does not know.
            "metadata": mark_of(turn, chat),
        }
        for turn in branch
        for number, message in enumerate(_messages(turn, files))
    ]
    return {
        "id": _uuid(chat.id, branch[-1].id),
        "messages": messages,
        "createdAt": messages[0]["timestamp"],
        "updatedAt": messages[-1]["timestamp"],
    }


def _messages(turn: ChatTurn, files: FileReader) -> Iterator[Json]:
    for cycle in cycles_of(turn):
        message: Json = {
            "type": "assistant" if turn.role == Role.ASSISTANT else "user",
            "content": [_block(part, files) for part in cycle.content],
        }
        if cycle.calls:
            message["toolCalls"] = [
                {"toolCallId": call.id, "toolName": call.name, "arguments": arguments_of(call)}
                for call in cycle.calls
            ]
        yield message
        if cycle.results:
            results = [
                {"toolCallId": result.call_id, "result": result.text, "isError": result.is_error}
                for result in cycle.results
            ]
            given = [_block(file, files) for file in files_of(cycle.results)]
            yield {"type": "tool_result", "content": given, "results": results}


def _block(part: Text | Reasoning | File, files: FileReader) -> Json:
    if not isinstance(part, File):
        return {"type": part.type, "text": part.text}
    described = {"mimeType": part.media_type, "title": part.name}
    if part.kind in ("audio", "video", "other"):
        data = {"type": "Buffer", "data": list(files.data(part))}
        return {"type": "binary" if part.kind == "other" else part.kind, "data": data, **described}
    source = {"type": "base64", "data": in_base64(part, files)}
    if part.kind == "text" and (text := files.text(part)):
        source = {"type": "text", "data": text}
    return {"type": "image" if part.kind == "image" else "document", "source": source, **described}


def _uuid(*names: object) -> str:
    """A turn's own id is unique only in its conversation, while UPP's must be so everywhere."""
    return str(UUID(digest(*names), version=4))


def _written(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
