"""Turns what an MCP server sends into Coppice's own values."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote

from mcp import types

from conversations.core.new_files import NewFile
from conversations.core.text import make_storable, make_storable_json
from conversations.tools.mcp.servers import ListedTool
from conversations.tools.protocol import ToolOutput

_LONGEST_NAME = 100


def spec_of(tool: types.Tool) -> ListedTool:
    return ListedTool(
        name=make_storable(tool.name),
        description=make_storable(tool.description or tool.title or ""),
        input_schema=make_storable_json(tool.input_schema),
        only_reads=bool(tool.annotations and tool.annotations.read_only_hint),
    )


def output_of(result: types.CallToolResult) -> ToolOutput:
    pieces = list(map(_read, result.content))
    texts = [piece for piece in pieces if isinstance(piece, str)]
    written = [block.text for block in result.content if isinstance(block, types.TextContent)]
    if result.structured_content is not None and not _repeats(written, result.structured_content):
        texts.append(json.dumps(result.structured_content, ensure_ascii=False))
    files = tuple(piece for piece in pieces if isinstance(piece, NewFile))
    return replace(ToolOutput.saying(*texts, is_error=result.is_error), files=files)


def _read(block: types.ContentBlock) -> str | NewFile:
    match block:
        case types.TextContent():
            return block.text
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return resource.text
        case types.EmbeddedResource(resource=types.BlobResourceContents() as blob):
            name = unquote(re.split("[/:]", re.split("[?#]", blob.uri)[0])[-1])[-_LONGEST_NAME:] or "file"
            return NewFile.of_type(name, "" if "." in name else blob.mime_type or "", blob.blob)
        case types.ResourceLink():
            about = f" ({block.description})" if block.description else ""
            return f"[Link to {block.name}: {block.uri[:500]}{about}]"
        case types.ImageContent() | types.AudioContent():
            return NewFile.of_type(block.type, block.mime_type, block.data)
        case _:
            return f"[Left out: content of the type {block.type}.]"


def _repeats(texts: Sequence[str], structured: object) -> bool:
    """The specification asks servers to repeat it as text, for older clients."""
    if any(_spells(text, structured) for text in texts):
        return True
    # The SDK wraps what is not an object, and gives each item of a list a text of its own.
    if not (isinstance(structured, dict) and structured.keys() == {"result"}):
        return False
    value = structured["result"]
    if isinstance(value, list) and 0 < len(value) == len(texts) and all(map(_spells, texts, value)):
        return True
    return any(_spells(text, value) for text in texts)


def _spells(text: str, value: object) -> bool:
    try:
        return bool(text == value or json.loads(text) == value)
    except (ValueError, RecursionError):
        return False
