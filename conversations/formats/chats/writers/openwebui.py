"""Writes what Open WebUI's "Import Chats" reads."""

import json
from collections.abc import Iterable
from html import escape
from typing import BinaryIO

from conversations.core.citations import sources_of
from conversations.core.parts import (
    Citation,
    File,
    Part,
    Reasoning,
    Text,
    ToolCall,
    ToolResult,
    files_of,
    text_of,
)
from conversations.core.requests import Sampling
from conversations.core.setup_change import Change
from conversations.core.vocabulary import Role
from conversations.formats.chats.chat import Chat, ChatTurn, FileReader
from conversations.formats.chats.marks import mark_of
from conversations.formats.chats.setups import changes_through
from conversations.formats.chats.values import Json
from conversations.formats.chats.writers.writing import data_url, time_of, write_array


def write(chats: Iterable[Chat], files: FileReader, out: BinaryIO) -> None:
    write_array((_record(chat, files) for chat in chats if chat.turns), out)


def _record(chat: Chat, files: FileReader) -> Json:
    end = next((turn for turn in chat.turns if turn.id == chat.selected), chat.turns[-1])
    # It has one setup for a whole chat, and goes on from the open branch.
    change = changes_through(chat)[end.id].without(["tools"])
    setup = change.applied_to(chat.setup)
    messages = {
        turn.id: _message(turn, chat, files) | mark_of(turn, chat, Change(**change.values))
        for turn in chat.turns
    }
    for turn in chat.turns:
        if turn.parent is not None:
            messages[turn.parent]["childrenIds"].append(turn.id)
    path = [messages[end.id]]
    while (parent := path[-1]["parentId"]) is not None:
        path.append(messages[parent])
    created_at = int((chat.created_at or time_of(chat.turns[0], chat)).timestamp())
    params = setup.model_dump(include=set(Sampling.model_fields), exclude_none=True)
    return {
        "id": chat.id,
        "title": chat.title,
        "chat": {
            "title": chat.title,
            "models": [chat.model],
            "params": params | ({"system": setup.system_prompt} if setup.system_prompt else {}),
            "history": {"currentId": path[0]["id"], "messages": messages},
            "messages": path[::-1],
            "timestamp": created_at * 1000,
        },
        "created_at": created_at,
        "updated_at": int(chat.active_at.timestamp()) if chat.active_at else created_at,
        "pinned": chat.pinned,
        "archived": chat.archived,
        "meta": {},
    }


def _message(turn: ChatTurn, chat: Chat, files: FileReader) -> Json:
    message: Json = {
        "id": turn.id,
        "parentId": turn.parent,
        "childrenIds": [],
        "role": "user",
        "content": text_of(turn.parts),
        "timestamp": int(time_of(turn, chat).timestamp()),
    }
    if turn.role == Role.ASSISTANT:
        # Older versions read only `content`, and newer ones prefer `output`.
        output = [_item(part) for part in turn.parts if not isinstance(part, File)]
        message |= {
            "role": "assistant",
            "content": _markup(turn.parts),
            "output": output,
            "model": turn.model,
            "done": True,
        }
    if sources := sources_of(turn.parts):
        message["sources"] = list(map(_source, sources))
    if turn.error:
        message["error"] = {"content": turn.error}
    if attached := files_of(turn.parts):
        message["files"] = [_file(file, files) for file in attached]
    return message


def _source(source: Citation) -> Json:
    """Open WebUI takes "[1]" for the first of a message's sources."""
    name = source.title or source.url
    metadata = {"source": source.url, "name": name}
    return {"source": {"name": name, "url": source.url}, "document": [name], "metadata": [metadata]}


def _item(part: Text | Reasoning | ToolCall | ToolResult) -> Json:
    item: Json
    if isinstance(part, ToolCall):
        item = {"type": "function_call", "call_id": part.id, "name": part.name, "arguments": part.arguments}
    elif isinstance(part, ToolResult):
        output = [{"type": "input_text", "text": part.text}]
        item = {"type": "function_call_output", "call_id": part.call_id, "output": output}
    else:
        item = {"content": [{"type": "output_text", "text": part.text}]}
        if isinstance(part, Reasoning):
            item |= {"type": "reasoning", "duration": part.seconds}
        else:
            item |= {"type": "message", "role": "assistant"}
    return item | {"status": "failed" if isinstance(part, ToolResult) and part.is_error else "completed"}


def _markup(parts: list[Part]) -> str:
    results = {part.call_id: part.text for part in parts if isinstance(part, ToolResult)}
    blocks = []
    for part in parts:
        if isinstance(part, Text) and part.text:
            blocks.append(part.text)
        elif isinstance(part, Reasoning) and part.text:
            quoted = "".join(f"> {line}\n" for line in escape(part.text).split("\n"))
            blocks.append(
                _details("Thought", quoted, type="reasoning", duration=str(round(part.seconds or 0)))
            )
        elif isinstance(part, ToolCall):
            fields = {"id": part.id, "name": part.name, "arguments": _quoted(part.arguments)}
            if part.id in results:
                fields["result"] = _quoted(results[part.id])
            blocks.append(_details("Tool Executed", "", type="tool_calls", **fields))
    return "\n\n".join(blocks)


def _details(summary: str, body: str, **fields: str) -> str:
    attributes = " ".join(f'{name}="{escape(value)}"' for name, value in fields.items())
    return f'<details {attributes} done="true">\n<summary>{summary}</summary>\n{body}</details>'


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _file(file: File, files: FileReader) -> Json:
    entry: Json = {"type": "image", "name": file.name, "size": file.size, "url": data_url(file, files)}
    if file.kind != "image":
        # Its own server does not hold the file, so a model can be sent only the text that comes with it.
        entry |= {"type": "file", "context": "full", "file": {"data": {"content": files.text(file)}}}
    return entry
