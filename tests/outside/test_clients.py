"""Every client keeps the same rules. Each is driven through the feature that uses it."""

import asyncio
import os
from contextlib import suppress

import pytest
from huggingface_hub import constants
from requests import RequestException

import coppice
from conversations.core.errors import CoppiceError
from conversations.outside.proxy import proxy_for
from conversations.providers import remote
from conversations.providers.builtin.files import model_folder
from conversations.providers.listing import list_models
from conversations.providers.protocol import Endpoint
from conversations.tools.mcp import client as mcp_client
from conversations.tools.mcp.servers import McpAddress
from conversations.views.oidc import OidcAdapter
from coppice._http import Http, _is_this_machine
from tests.outside.web import noting_server
from tests.providers.calls import ask, events_of

KEY = "the-secret-key"
# No resolver knows it. Only the tests' own proxy is asked for it.
FAR = "http://far.invalid"


def chat(kind, model_id="model-a"):
    return lambda url: events_of(ask(Endpoint("work", kind, url, KEY), model_id))


def sign_in(url):
    with OidcAdapter().get_requests_session() as session:
        for _ in range(2):
            session.post(url, data={"client_secret": KEY})


def download(url):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "ENDPOINT", url)
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        model_folder("nobody/nothing", print)


def run_script(url):
    http = Http(url, KEY, 10)
    try:
        http.get("/models")
    finally:
        http.close()


WITH_KEYS = {
    "lean reader": chat("compatible"),
    "LiteLLM's handler": chat("anthropic"),
    "LiteLLM's Gemini": chat("gemini"),
    "LiteLLM by prefix": chat("litellm", "groq/model-a"),
    "LiteLLM through OpenAI's SDK": chat("litellm", "custom_openai/model-a"),
    "LiteLLM's own session": chat("litellm", "aiohttp_openai/model-a"),
    "listing": lambda url: list_models(Endpoint("work", "anthropic", url, KEY)),
    "MCP": lambda url: mcp_client.list_tools(McpAddress("lab", url, (("X-Key", KEY),))),
    "OIDC": lambda url: asyncio.to_thread(sign_in, url),
}
OF_THE_SERVER = WITH_KEYS | {"download": lambda url: asyncio.to_thread(download, url)}
ALL = OF_THE_SERVER | {"Python client": lambda url: asyncio.to_thread(run_script, url)}


async def use(client, url):
    with suppress(CoppiceError, RequestException, coppice.ConnectionFailed):
        await ALL[client](url)


@pytest.fixture(autouse=True)
async def _clean_slate(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    yield
    await asyncio.gather(remote.shut_down(), mcp_client.shut_down())


@pytest.mark.parametrize("client", ALL)
async def test_loopback_is_reached_directly_and_the_rest_through_the_proxy(client, monkeypatch):
    with noting_server() as proxy, noting_server() as near:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        await use(client, near.url)
        assert (bool(near.asked), proxy.asked) == (True, [])
        await use(client, FAR)
        assert {target[: len(FAR)] for target, _ in proxy.asked} == {FAR}


@pytest.mark.parametrize("client", WITH_KEYS)
async def test_no_redirect_carries_a_key_elsewhere(client):
    with noting_server() as elsewhere, noting_server(307, Location=elsewhere.url) as near:
        await use(client, near.url)
    assert (bool(near.asked), elsewhere.asked) == (True, [])


@pytest.mark.parametrize("client", OF_THE_SERVER)
async def test_no_cookie_and_no_login_from_netrc_is_sent(client, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login ann password hers")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with noting_server() as near:
        for _ in range(2):
            # By name, since aiohttp keeps no cookie of an IP address anyway.
            await use(client, near.url.replace("127.0.0.1", "localhost"))
    assert len(near.asked) >= 2
    for _, headers in near.asked:
        assert (headers["Cookie"], headers.get("Authorization", "").startswith("Basic")) == (None, False)


@pytest.mark.parametrize(
    ("host", "is_here"),
    [
        *((host, True) for host in ("localhost", "localhost.", "model.localhost", "127.0.0.2", "127.1")),
        *((host, True) for host in ("::1", "::ffff:127.0.0.1", "0.0.0.0")),
        *((host, False) for host in ("localhost.invalid", "127.0.0.1.invalid", "192.0.2.1", "2001:db8::1")),
    ],
)
def test_each_spelling_of_this_machine_is_known(host, is_here, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.invalid:3128")
    url = f"https://[{host}]:8000" if ":" in host else f"https://{host.upper()}:8000"
    assert proxy_for(url) == (None if is_here else "http://proxy.invalid:3128")
    assert _is_this_machine(host) == is_here


def test_no_proxy_takes_names_and_ranges(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "http://proxy.invalid")
    monkeypatch.setenv("NO_PROXY", ".lab.invalid, 192.0.2.0/25")
    hosts = ["gpu.lab.invalid", "192.0.2.9", "192.0.2.200", "far.invalid"]
    assert [bool(proxy_for(f"http://{host}/v1")) for host in hosts] == [False, False, True, True]
