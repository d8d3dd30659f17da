import re
from types import SimpleNamespace

import pytest
from mcp import types

from conversations.tools.mcp.client import qualified_name
from conversations.tools.mcp.results import output_of, spec_of
from conversations.tools.mcp.tool_list import list_every_page


def test_an_ordinary_name_is_only_prefixed():
    assert qualified_name("my-files", "read_file") == "my-files__read_file"


def test_awkward_names_become_valid_and_stay_distinct():
    servers = ["a", "a_", "a__b", "1", "mcp_1", "_", "s" * 70]
    tools = ["b", "_b", "b__b", "x.y", "x/y", "x_y", "é", "è", "", "t" * 70, "t" * 71]
    names = {qualified_name(server, tool) for server in servers for tool in tools}
    assert len(names) == len(servers) * len(tools)
    assert all(re.fullmatch("[a-zA-Z][a-zA-Z0-9_-]{0,63}", name) for name in names)


@pytest.mark.parametrize(
    ("result", "text"),
    [
        ({"content": [], "structuredContent": {"a": "é"}}, '{"a": "é"}'),
        ({"content": [{"type": "resource", "resource": {"uri": "x:a", "text": "inside"}}]}, "inside"),
        ({"content": [{"type": "resource_link", "uri": "x:a", "name": "A"}]}, "[Link to A: x:a]"),
    ],
)
def test_results_become_text(result, text):
    assert output_of(types.CallToolResult.model_validate(result)).text == text


def test_definitions_are_storable():
    spec = spec_of(types.Tool(name="a", description="b\0", input_schema={"enum": ["\0", 1]}))
    assert (spec.description, spec.input_schema) == ("b\ufffd", {"enum": ["\ufffd", 1]})


@pytest.mark.parametrize("last_cursor", [None, "", "second"])
async def test_every_page_is_listed_once(last_cursor):
    pages = {None: ("a", "second"), "second": ("b", last_cursor)}

    async def list_tools(cursor):
        name, following = pages.pop(cursor)
        return types.ListToolsResult(tools=[types.Tool(name=name, input_schema={})], next_cursor=following)

    assert [spec.name for spec in await list_every_page(SimpleNamespace(list_tools=list_tools))] == ["a", "b"]
