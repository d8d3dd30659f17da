"""Signing in to an MCP server, through a real Coppice."""

import json
import socket
from contextlib import ExitStack, contextmanager

import pytest
from bs4 import BeautifulSoup
from django.conf import settings
from mcp.shared.auth import OAuthClientInformationFull
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from conversations.actions.accounts.leaving import delete_account
from conversations.actions.mcp_access import forget_outdated_sign_ins
from conversations.actions.mcp_servers import losses_on_removal
from conversations.models.tools import McpAccess, McpSecret, McpServer
from conversations.tools.mcp.refusals import asking_for_sign_in
from tests.fake_provider import Call, Reply
from tests.support.clients import http_client
from tests.support.people import browser_like_client
from tests.support.server import Server
from tests.support.waiting import eventually
from tests.tools.oauth_server import serving, signing_in_server
from tests.views.test_settings import question_on

SETTINGS, PAGE = "/settings/mcp-servers/wiki/", "/settings/mcp-sign-ins/wiki/"
SIGN_IN = f"Error: {asking_for_sign_in('wiki')}"


@pytest.fixture
def browsers(server, admin, user, stranger, restore_site):
    with ExitStack() as stack:
        yield [stack.enter_context(browser_like_client(server, each)) for each in (admin, user, stranger)]


@contextmanager
def added(admins, **options):
    with signing_in_server(**options) as (url, issuer):
        admins.post("/settings/new-mcp-server/", data={"name": "wiki", "url": url, "test": "1"})
        page = admins.post(SETTINGS, data={"url": url, "allowed_origins": issuer.url, "test": "1"})
        assert "It lists its tools to each person who signs in." in page.text
        yield url, issuer


@pytest.fixture
def issuer(browsers):
    with added(browsers[0]) as (_, issuer):
        yield issuer


def callback_for(browser, name, back="/trash/"):
    """Goes as far as the issuer's last redirect."""
    link = BeautifulSoup(browser.get(PAGE, params={"back": back}).text, "lxml").select_one("a.button")["href"]
    with http_client(link.partition("/authorize")[0]) as at_issuer:
        login = at_issuer.get(link).headers["Location"]
        return at_issuer.get(f"{login}&name={name}").headers["Location"]


def sign_in(browser, name):
    assert browser.get(callback_for(browser, name)).url.path == "/trash/"


def result_of(api, fake, tool="wiki__whoami"):
    McpServer.objects.update(trusted_tools=["whoami", "blurt"])
    fake.script(Reply(calls=[Call(tool, {})]), Reply("Done."))
    api.chat("Who am I?", tools=[tool])
    return fake.requests[-1].tool_results[0]


def offered_to(api):
    return [tool["name"] for tool in api.ok("GET", "/tools") if "__" in tool["name"]]


def test_an_issuer_is_not_called_until_an_admin_allows_it(browsers):
    admins, anns, _ = browsers
    with signing_in_server() as (url, issuer):
        page = admins.post("/settings/new-mcp-server/", data={"name": "wiki", "url": url, "test": "1"})
        assert f"It signs people in at {issuer.url}. Allow that below" in page.text
        assert "An admin must allow that first" in anns.get(PAGE).text
        assert issuer.paths == []

        admins.post(SETTINGS, data={"url": url, "allowed_origins": issuer.url, "test": "1"})
        callback = callback_for(anns, "ann")
        admins.post(SETTINGS, data={"url": url})
        assert f"an admin has not allowed {issuer.url}" in anns.get(callback).text
        assert "/token" not in issuer.paths


@pytest.mark.parametrize("sse", [False, True])
def test_each_person_calls_as_themselves_and_no_token_is_seen(browsers, api, other_api, fake, server, sse):
    admins, anns, bobs = browsers
    with added(admins, sse=sse) as (_, issuer):
        sign_in(anns, "ann")
        assert (offered_to(api), offered_to(other_api)) == (["wiki__whoami", "wiki__blurt"], [])
        assert "Sign in to wiki" in bobs.get("/").text
        sign_in(bobs, "bob")
        assert [result_of(each, fake) for each in (api, other_api, api)] == ["ann", "bob", "ann"]
        assert result_of(api, fake, "wiki__blurt").endswith("Bad token [hidden]")

        seen = server.output + anns.get(PAGE).text + str(list(McpSecret.objects.values()))
        assert [token for token in issuer.issued if token in seen] == []


def test_tokens_are_refreshed_until_they_are_revoked(browsers, issuer, api, fake):
    anns = browsers[1]
    sign_in(anns, "ann")
    for _ in range(2):
        issuer.access.clear()
        assert result_of(api, fake) == "ann"
    issuer.access.clear()
    issuer.refresh.clear()
    assert result_of(api, fake) == SIGN_IN
    assert "Sign in to wiki" in anns.get("/").text
    sign_in(anns, "ann at work")
    assert result_of(api, fake) == "ann at work"


def test_a_call_can_be_what_asks_for_a_sign_in_and_then_for_more_scopes(browsers, api, fake):
    admins, anns, _ = browsers
    with signing_in_server(lists_to_anyone=True) as (url, issuer):
        admins.post("/settings/new-mcp-server/", data={"name": "wiki", "url": url, "test": "1"})
        assert result_of(api, fake) == SIGN_IN
        admins.post(SETTINGS, data={"url": url, "allowed_origins": issuer.url, "test": "1"})
        for result in (SIGN_IN, "a writer"):
            sign_in(anns, "ann")
            assert result_of(api, fake) == result


def test_a_server_that_wants_a_plain_token_offers_no_sign_in(browsers):
    listener = socket.create_server(("127.0.0.1", 0))
    fields = {"name": "wiki", "url": f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", "test": "1"}
    with serving(Starlette(routes=[Route("/mcp", Response(status_code=401))]), listener):
        page = browsers[0].post("/settings/new-mcp-server/", data=fields)
    assert ("Check its token" in page.text, "Sign in to" in page.text) == (True, False)


def test_an_admin_who_has_signed_in_trusts_a_tool_for_everyone(browsers, issuer, api):
    admins, anns, _ = browsers
    sign_in(admins, "root")
    sign_in(anns, "ann")
    fields = {"url": McpServer.objects.get().url, "allowed_origins": issuer.url}
    assert "It has 2 tools" in admins.post(SETTINGS, data=fields | {"trusted": "whoami", "test": "1"}).text
    trusted = [tool["name"] for tool in api.ok("GET", "/tools") if tool["trusted"] and "__" in tool["name"]]
    assert trusted == ["wiki__whoami"]


def test_signing_out_revokes_only_ones_own_tokens(browsers, issuer, api, other_api, fake):
    _, anns, bobs = browsers
    sign_in(anns, "ann")
    sign_in(bobs, "bob")
    assert "You are signed out of wiki.<" in anns.post(PAGE).text
    assert {token.subject for token in (issuer.access | issuer.refresh).values()} == {"bob"}
    assert (result_of(api, fake), result_of(other_api, fake)) == (SIGN_IN, "bob")


def test_a_callback_works_only_in_its_session_but_on_any_process(browsers, issuer, server, user, api, fake):
    _, anns, bobs = browsers
    callback = callback_for(anns, "ann")
    assert "is not yours" in bobs.get(callback).text
    with browser_like_client(server, user) as anns_phone:
        assert "begun in another browser" in anns_phone.get(callback).text
    assert issuer.issued == []
    with Server(server.environment) as another:
        for _ in ("first", "after Back"):
            assert anns.get(callback.replace(server.url, another.url)).url.path == "/trash/"
    assert (result_of(api, fake), len(issuer.issued)) == ("ann", 2)


def test_a_declined_sign_in_says_so_and_keeps_the_place(browsers, issuer):
    page = browsers[1].get(callback_for(browsers[1], ""))
    assert ("it was declined" in page.text, page.url.params["back"]) == (True, "/trash/")


def test_the_way_back_never_leaves_the_site(browsers, issuer, server):
    for back in (
        "https://other.invalid/",
        "//other.invalid/",
        f"{server.url}//other.invalid/",
        "javascript:a",
    ):
        assert browsers[1].get(PAGE, params={"back": back}).url.params["back"] == "/"


def test_an_admins_client_is_used_where_none_can_be_registered(browsers, api, fake):
    admins, anns, _ = browsers
    with added(admins, registers=False) as (url, issuer):
        assert "an admin must give Coppice a client ID" in anns.get(PAGE).text
        client = {"client_id": "coppice", "client_secret": "the-clients-secret"}
        issuer.clients["coppice"] = OAuthClientInformationFull(
            **client,
            redirect_uris=[BeautifulSoup(admins.get(SETTINGS).text, "lxml").find(id="redirect-uri")["value"]],
            token_endpoint_auth_method="client_secret_post",
        )
        page = admins.post(SETTINGS, data={"url": url, "allowed_origins": issuer.url, "test": "1", **client})
        assert "the-clients-secret" not in page.text
        sign_in(anns, "ann")
        assert result_of(api, fake) == "ann"


def test_tokens_go_with_their_account_and_their_server(browsers, issuer, user, stranger):
    admins, anns, bobs = browsers
    sign_in(anns, "ann")
    sign_in(bobs, "bob")
    delete_account(user)
    eventually(lambda: set(McpSecret.objects.values_list("access__user", flat=True)) == {stranger.pk})
    admins.post(f"{SETTINGS}delete/", data={"agreed": losses_on_removal(McpServer.objects.get())})
    assert not McpSecret.objects.exists()


def test_sign_ins_go_with_the_url_after_asking(browsers, issuer):
    admins, anns, _ = browsers
    sign_in(anns, "ann")
    losses, fields = question_on(admins.post(SETTINGS, data={"url": McpServer.objects.get().url + "2"}))
    assert (losses, McpSecret.objects.exists()) == (["everyone’s sign-ins to it"], True)
    admins.post(SETTINGS, data=fields)
    assert (McpSecret.objects.exists(), McpAccess.objects.exists()) == (False, False)
    assert anns.get(PAGE).status_code == 404


def test_sign_ins_go_when_a_server_moves_in_the_file_but_not_for_a_typo(browsers, api, fake):
    admins, anns, _ = browsers
    with signing_in_server() as (url, issuer):
        try:
            settings.MCP_FILE.write_text(json.dumps({"mcpServers": {"wiki": {"url": url}}}))
            admins.post(SETTINGS, data={"test": "1"})
            admins.post(SETTINGS, data={"allowed_origins": issuer.url, "test": "1"})
            sign_in(anns, "ann")
            forget_outdated_sign_ins()
            assert result_of(api, fake) == "ann"
            for text, is_kept in [
                ("{", True),
                (json.dumps({"mcpServers": {"wiki": {"url": url + "2"}}}), False),
            ]:
                settings.MCP_FILE.write_text(text)
                forget_outdated_sign_ins()
                assert McpSecret.objects.exists() == is_kept
        finally:
            settings.MCP_FILE.unlink()
