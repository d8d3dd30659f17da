"""Reads typed blocks of content, as Anthropic and OpenAI define them and other apps borrow them."""

from collections.abc import Iterator

from conversations.core.parts import Reasoning, Text, ToolCall
from conversations.core.text import fenced
from conversations.formats.chats.attachments import Attachments, name_for
from conversations.formats.chats.nodes import Missing, Piece, Result
from conversations.formats.chats.values import Json, as_dict, as_id, as_list, as_text, as_written

_TEXTS = ("text", "input_text", "output_text")
_MEDIA = ("image", "image_url", "input_image", "video", "video_url", "audio", "audio_url", "input_audio")
_DOCUMENTS = ("document", "file", "input_file")
# The app's own bookkeeping, which nobody said or saw.
_UNSEEN = ("token_budget", "flag", "injected_prompt_block", "redacted_thinking")
_MOST_UNKNOWN_CHARACTERS = 10_000


def read_content(content: object, files: Attachments) -> list[Piece]:
    """A string, a block, or a list of either."""
    pieces: list[Piece] = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict):
            pieces += read_block(block, files)
        elif block is not None:
            pieces.append(Text(text=as_written(block)))
    return pieces


def read_block(block: Json, files: Attachments) -> Iterator[Piece]:
    kind = as_text(block.get("type"))
    if kind in _TEXTS:
        text = block.get("text")
        yield Text(text=as_text(text, as_dict(text).get("value"), block.get("value"), block.get("content")))
    elif kind in ("thinking", "reasoning", "think"):
        text = block.get(kind)
        yield Reasoning(text=as_text(text, as_dict(text).get("value"), block.get("text"), block.get("value")))
    elif kind in ("tool_use", "server_tool_use"):
        yield tool_call(block.get("id"), block.get("name"), block.get("input"))
    elif kind.endswith("tool_result"):
        call_id, name = as_id(block.get("tool_use_id")), as_text(block.get("name"))
        yield from tool_result(block.get("content"), files, call_id, name, block.get("is_error") is True)
    elif kind in _MEDIA or kind in _DOCUMENTS:
        yield _file(block, kind, files)
    elif kind not in _UNSEEN and block:
        yield unknown_block(block, kind)


def tool_call(call_id: object, name: object, arguments: object) -> ToolCall:
    written = "{}" if arguments is None else as_written(arguments)
    return ToolCall(id=as_id(call_id), name=as_text(name), arguments=written)


def tool_result(
    content: object, files: Attachments, call_id: str = "", name: str = "", is_error: bool = False
) -> list[Piece]:
    """A result holds only text, so any files in it follow it."""
    blocks = as_list(content)
    if not blocks or not all(isinstance(block, dict) and "type" in block for block in blocks):
        return [Result(as_written(content), call_id, name, is_error)]
    texts, attached = [], []
    for block in blocks:
        if block["type"] in _MEDIA:
            attached.append(_file(block, block["type"], files))
        else:
            texts.append(as_text(block.get("text")) if block["type"] in _TEXTS else as_written(block))
    return [Result("\n\n".join(texts), call_id, name, is_error), *attached]


def unknown_block(block: Json, kind: str) -> Piece:
    if text := as_text(block.get("text"), block.get("content")):
        return Text(text=text)
    written = as_written(block)
    if len(written) > _MOST_UNKNOWN_CHARACTERS:
        return Missing(f"A large block of the unknown type “{kind[:80]}” was left out.")
    return Text(text=fenced(written, "json"))


def _file(block: Json, kind: str, files: Attachments) -> Piece:
    inner = block.get(kind) or block.get("source") or block.get("image_url") or block.get("value")
    fields = block | as_dict(inner)
    name = as_text(*(fields.get(key) for key in ("filename", "title", "name")))
    media_type = as_text(
        fields.get("media_type"), f"audio/{as_text(fields.get('format'))}" * ("audio" in kind)
    )
    if data := as_text(fields.get("data"), fields.get("file_data")):
        if fields.get("type") == "text":
            return files.from_bytes(name or "document.txt", data.encode())
        return files.from_base64(name or name_for(media_type), data)
    return files.from_address(name, as_text(inner, fields.get("url"), fields.get("path")))
