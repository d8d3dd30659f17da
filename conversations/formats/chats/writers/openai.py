"""Writes OpenAI's messages as JSON Lines, with a line for each branch."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import BinaryIO

from conversations.core.citations import sources_of
from conversations.core.parts import Citation, File, Reasoning, Text, files_of, text_of
from conversations.core.reply import wholes_of
from conversations.core.unsent import abandoned_depths
from conversations.core.vocabulary import NEVER_SENT, Role
from conversations.formats.chats.chat import Chat, ChatTurn, FileReader
from conversations.formats.chats.setups import changes_through
from conversations.formats.chats.values import Json
from conversations.formats.chats.writers.writing import as_json, branches_of, cycles_of, data_url, in_base64

_AUDIO_FORMATS = {"audio/wav": "wav", "audio/mpeg": "mp3"}


def write(chats: Iterable[Chat], files: FileReader, out: BinaryIO) -> None:
    for chat in chats:
        changes = changes_through(chat)
        for branch in branches_of(chat):
            prompt = changes[branch[-1].id].values.get("system_prompt", chat.system_prompt)
            system = [{"role": "system", "content": prompt}] if prompt else []
            if messages := [message for turn in _as_sent(branch) for message in _messages(turn, files)]:
                out.write(as_json({"messages": system + messages}) + b"\n")


def _as_sent(branch: list[ChatTurn]) -> Iterator[ChatTurn]:
    """What the next message on it would be sent, were there room for all."""
    abandoned = set(abandoned_depths(branch))
    marked = (
        (turn, not (turn.left_out or turn.status in NEVER_SENT or depth in abandoned))
        for depth, turn in enumerate(branch)
    )
    for is_sent, run in groupby(marked, key=itemgetter(1)):
        for whole in wholes_of(turn for turn, _ in run) if is_sent else []:
            yield from (piece.model_copy(update={"parts": parts}) for piece, parts in whole.mended)


def _messages(turn: ChatTurn, files: FileReader) -> Iterator[Json]:
    if turn.role == Role.ASSISTANT:
        yield from _reply(turn, files)
    elif files_of(turn.parts):
        parts = (part for part in turn.parts if isinstance(part, Text | File))
        yield {"role": "user", "content": [_part(part, files) for part in parts]}
    elif text := text_of(turn.parts):
        yield {"role": "user", "content": text}


def _reply(turn: ChatTurn, files: FileReader) -> Iterator[Json]:
    for cycle in cycles_of(turn):
        message: Json = {"role": "assistant", "content": text_of(cycle.content) or None}
        if reasoning := "\n\n".join(
            part.text for part in cycle.content if isinstance(part, Reasoning) and part.text
        ):
            message["reasoning_content"] = reasoning
        if sources := sources_of(cycle.content):
            message["annotations"] = list(map(_annotation, sources))
        # Where OpenRouter has them. OpenAI's own format has no place for a reply's picture.
        if drawn := [_part(file, files) for file in files_of(cycle.content) if file.kind == "image"]:
            message["images"] = drawn
        if cycle.calls:
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.arguments},
                }
                for call in cycle.calls
            ]
        if message["content"] or cycle.calls or drawn:
            yield message
        for result in cycle.results:
            yield {"role": "tool", "tool_call_id": result.call_id, "content": result.text}


def _annotation(source: Citation) -> Json:
    cited = {"url": source.url, "title": source.title, "start_index": 0, "end_index": 0}
    return {"type": "url_citation", "url_citation": cited}


def _part(part: Text | File, files: FileReader) -> Json:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    if part.kind == "image":
        return {"type": "image_url", "image_url": {"url": data_url(part, files)}}
    if audio_format := _AUDIO_FORMATS.get(part.media_type):
        return {
            "type": "input_audio",
            "input_audio": {"data": in_base64(part, files), "format": audio_format},
        }
    return {"type": "file", "file": {"filename": part.name, "file_data": data_url(part, files)}}
