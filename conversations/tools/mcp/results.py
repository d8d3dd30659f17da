"""Turns what an MCP server sends into Coppice's own values."""

import json

from mcp import types

from conversations.core.text import make_storable, make_storable_json
from conversations.tools.mcp.servers import ListedTool
from conversations.tools.protocol import ToolOutput


def spec_of(tool: types.Tool) -> ListedTool:
    return ListedTool(
        name=make_storable(tool.name),
        description=make_storable(tool.description or tool.title or ""),
        input_schema=make_storable_json(tool.input_schema),
        only_reads=bool(tool.annotations and tool.annotations.read_only_hint),
    )


def output_of(result: types.CallToolResult) -> ToolOutput:
    pieces = [_text_of(block) for block in result.content]
    has_text = any(isinstance(block, types.TextContent) and block.text.strip() for block in result.content)
    if not has_text and result.structured_content is not None:
        pieces.insert(0, json.dumps(result.structured_content, ensure_ascii=False))
    return ToolOutput.saying(*pieces, is_error=result.is_error)


def _text_of(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent():
            return block.text
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return resource.text
        case types.EmbeddedResource():
            return f"[File left out: {block.resource.uri[:200]}]"
        case types.ResourceLink():
            return f"[Link to {block.name}: {block.uri[:500]}]"
        case _:
            return f"[{block.type.capitalize()} left out: {block.mime_type}]"
