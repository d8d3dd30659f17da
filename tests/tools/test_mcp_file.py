import json

import pytest

from conversations.core.errors import Invalid
from conversations.tools.mcp.file import read_mcp_file
from conversations.tools.mcp.servers import McpAddress, OAuth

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
        (
            '{"mcpServers": {"a": {"url": "http://example.org", "oauth": {"clientId": []}}}}',
            '"oauth.clientId"',
        ),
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


@pytest.fixture
def read(path, monkeypatch):
    for name, value in {"WIKI_KEY": "wiki-secret", "BLANK": "", "NESTED": "${WIKI_KEY}"}.items():
        monkeypatch.setenv(name, value)

    def read(**entries):
        path.write_text(json.dumps({"mcpServers": entries}))
        return read_mcp_file(path)

    return read


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("a${WIKI_KEY}b${env:WIKI_KEY}", "awiki-secretbwiki-secret"),
        ("${WIKI_KEY:-other}", "wiki-secret"),
        ("${UNSET:-a:b} ${BLANK:-c}${UNSET:-}${BLANK}", "a:b c"),
        ("${NESTED}", "${WIKI_KEY}"),
        ("$${UNSET} $WIKI_KEY $$ ${1} ${a.b} ${", "${UNSET} $WIKI_KEY $$ ${1} ${a.b} ${"),
    ],
)
def test_variables_are_filled_in_everywhere(read, written, meant):
    local, remote = read(
        a={"command": written, "args": [written], "env": {"K": written}, "cwd": written},
        b={"url": "${UNSET:-http://127.0.0.1}/" + written, "headers": {"K": written}, "oauth": False},
    )
    assert (local.command, local.args, local.env, local.cwd) == (meant, (meant,), (("K", meant),), meant)
    assert (remote.url, remote.headers) == (f"http://127.0.0.1/{meant}", (("K", meant),))
    assert "secret" not in repr([local, remote]) + local.without_keys(meant)


def test_a_missing_variable_is_named_and_stops_only_its_server(read):
    lacking, whole = read(a={"url": "${UNSET}/mcp?k=${WIKI_KEY}"}, b={"command": "x"})
    assert lacking.problem.startswith('The MCP server "a" needs the variable UNSET. Set it')
    assert (lacking.url, whole.problem) == ("", "")


def test_what_the_command_itself_fills_in_is_left_to_it(read):
    script = 'for f in *; do serve "${f}" "${WIKI_KEY}"; done'
    shell, bridge = read(
        a={"command": "/bin/bash", "args": ["-lc", script]},
        b={"command": "npx", "args": ["mcp-remote", "Authorization:${AUTH}"], "env": {"AUTH": "${WIKI_KEY}"}},
    )
    assert (shell.args[1], shell.env) == (script, (("WIKI_KEY", "wiki-secret"),))
    assert (bridge.args[1], bridge.env) == ("Authorization:${AUTH}", (("AUTH", "wiki-secret"),))


def test_the_transport_and_an_oauth_client_are_read(read):
    oauth = {"clientId": "coppice", "clientSecret": "${WIKI_KEY}", "scopes": "read write", "callbackPort": 1}
    [address] = read(a={"type": "sse", "url": "http://127.0.0.1/sse", "oauth": oauth})
    assert address.is_sse
    assert address.oauth == OAuth(client_id="coppice", client_secret="wiki-secret", scopes=("read", "write"))
