"""Writes the folder that cross.stream's `.import` reads."""

from collections.abc import Iterable, Iterator

from conversations.core.parts import File, Reasoning, Text
from conversations.core.vocabulary import Role
from conversations.formats.chats import xs
from conversations.formats.chats.chat import Chat, ChatTurn, FileReader
from conversations.formats.chats.marks import mark_of
from conversations.formats.chats.values import Json, digest
from conversations.formats.chats.writers.writing import arguments_of, as_json, cycles_of, in_base64, time_of


def pieces(chats: Iterable[Chat], files: FileReader) -> Iterator[tuple[str, bytes]]:
    """Each file's relative name and bytes."""
    lines, written = bytearray(), set()
    for chat in chats:
        for frame, content in _frames(chat, files):
            lines += as_json(frame) + b"\n"
            if content and frame["hash"] not in written:
                written.add(frame["hash"])
                yield f"cas/{xs.file_name(frame['hash'])}", content
    yield "frames.jsonl", bytes(lines)


def _frames(chat: Chat, files: FileReader) -> Iterator[tuple[Json, bytes]]:
    ids = _frame_ids(chat)
    bookmarks = {label.tip: label.name for label in chat.labels if label.name}
    for turn in chat.turns:
        # A root cannot list its sources, as the first would be taken for its parent.
        above = [] if turn.parent is None else [turn.parent, *(source.turn for source in turn.sources)]
        continues = [ids[each][-1] for each in above if each in ids]
        for frame_id, (meta, content) in zip(ids[turn.id], _messages(turn, files), strict=True):
            if continues:
                meta["continues"] = continues if len(continues) > 1 else continues[0]
            if turn.id in bookmarks and frame_id == ids[turn.id][-1]:
                meta["head"] = bookmarks[turn.id]
            frame = {
                "topic": "chat.turn",
                "id": frame_id,
                "hash": xs.hash_of(content) if content else None,
                "meta": meta | mark_of(turn, chat),
                "ttl": "forever",
            }
            yield frame, content
            continues = [frame_id]


def _frame_ids(chat: Chat) -> dict[str, list[str]]:
    """A frame sorts after its parent, even if it is dated before it."""
    ids = {}
    ends: dict[str | None, tuple[int, int]] = {None: (0, 0)}
    for turn in chat.turns:
        earliest, start = ends[turn.parent]
        milliseconds = max(earliest, int(time_of(turn, chat).timestamp() * 1000))
        end = start + sum(1 + bool(cycle.results) for cycle in cycles_of(turn))
        ids[turn.id] = [xs.frame_id(milliseconds, n, digest(chat.id, turn.id)) for n in range(start, end)]
        ends[turn.id] = milliseconds, end
    return ids


def _messages(turn: ChatTurn, files: FileReader) -> Iterator[tuple[Json, bytes]]:
    role = "assistant" if turn.role == Role.ASSISTANT else "user"
    for cycle in cycles_of(turn):
        blocks = [_block(part, files) for part in cycle.content]
        blocks += (
            {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_of(call)}
            for call in cycle.calls
        )
        if [block["type"] for block in blocks] in ([], ["text"]):
            yield {"role": role}, "".join(block["text"] for block in blocks).encode()
        else:
            yield {"role": role, "content_type": xs.BLOCKS}, as_json(blocks)
        if cycle.results:
            names = {call.id: call.name for call in cycle.calls}
            results = [
                {
                    "type": "tool_result",
                    "tool_use_id": result.call_id,
                    "name": names.get(result.call_id, ""),
                    "content": [
                        {"type": "text", "text": result.text},
                        *(_block(file, files) for file in result.files or ()),
                    ],
                    "is_error": result.is_error,
                }
                for result in cycle.results
            ]
            yield {"role": "user", "content_type": xs.BLOCKS}, as_json(results)


def _block(part: Text | Reasoning | File, files: FileReader) -> Json:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    if isinstance(part, Reasoning):
        return {"type": "thinking", "thinking": part.text}
    source = {"type": "base64", "media_type": part.media_type, "data": in_base64(part, files)}
    return {"type": "image" if part.kind == "image" else "document", "source": source, "title": part.name}
