import json

import pytest

from conversations.core.errors import Invalid
from conversations.tools.mcp.servers import McpAddress, read_mcp_file

ENTRIES = {
    "files": {"command": "npx", "args": ["-y", 8080], "env": {"KEY": "env-secret"}, "cwd": "data", "x": 1},
    "web-2": {"type": "http", "url": "https://example.org/mcp?k=url-secret", "headers": {"K": "top-secret"}},
    "turned off": {"disabled": True},
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mcp.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_both_kinds_of_entry_are_read(path, encoding):
    path.write_text(json.dumps({"mcpServers": ENTRIES}, indent=2), encoding, newline="\r\n")
    addresses = read_mcp_file(path)
    assert set(addresses) == {
        McpAddress("files", command="npx", args=("-y", "8080"), env=(("KEY", "env-secret"),), cwd="data"),
        McpAddress("web-2", url="https://example.org/mcp?k=url-secret", headers=(("K", "top-secret"),)),
    }
    assert "secret" not in repr(addresses)


def test_a_missing_or_empty_file_declares_nothing(path):
    assert read_mcp_file(path) == []
    path.write_text("\n")
    assert read_mcp_file(path) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"mcpServers": {\n,}}', "line 2"),
        ("[]", "mcpServers"),
        ('{"mcpServers": {"a": {}, "a": {}}}', '"a" appears twice'),
        ('{"mcpServers": {"a b": {"command": "x"}}}', '"a b": a name can have only'),
        ('{"mcpServers": {"a": "x"}}', '"a": it must be an object'),
        ('{"mcpServers": {"a": {}}}', '"a": give either'),
        ('{"mcpServers": {"a": {"command": "x", "url": "http://example.org"}}}', '"a": give either'),
        ('{"mcpServers": {"a": {"command": "x", "args": "secret"}}}', '"args": Input should be a valid list'),
        ('{"mcpServers": {"a": {"command": "x", "env": {"K": ["secret"]}}}}', '"env.K"'),
        ('{"mcpServers": {"a": {"url": "example.org/secret"}}}', "http://"),
        ('{"mcpServers": {"a": {"type": "sse", "url": "http://example.org"}}}', "SSE"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(path, content, cause):
    path.write_text(content)
    with pytest.raises(Invalid) as refusal:
        read_mcp_file(path)
    before, after = str(refusal.value).split(str(path))
    assert cause in after
    assert "secret" not in before + after


def test_keys_are_taken_out_of_what_a_server_says():
    address = McpAddress(
        "a",
        url="https://me:password1@example.org/mcp?key=query-key",
        headers=(("Authorization", "Bearer header-key"),),
        env=(("KEY", "env-key"), ("DEBUG", "1")),
    )
    said = address.without_keys("1 bad: password1 query-key header-key env-key")
    assert said == "1 bad:" + " [hidden]" * 4
