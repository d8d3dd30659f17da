"""An MCP server and its issuer, both made of the official SDK's parts, on two loopback ports."""

import secrets
import socket
import threading
import time
from contextlib import contextmanager
from html import escape

import uvicorn
from mcp.server import MCPServer
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    ProviderTokenVerifier,
    RefreshToken,
    construct_redirect_uri,
)
from mcp.server.auth.routes import create_auth_routes, create_protected_resource_routes
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.auth import OAuthToken
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route


class Issuer:
    """Each code and refresh token works once. Whoever types a name is that person."""

    def __init__(self, url):
        self.url, self.paths, self.issued = url, [], []
        self.clients, self.asked, self.codes, self.access, self.refresh = {}, {}, {}, {}, {}

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        self.asked[params.state] = client, params
        return f"{self.url}/login?state={params.state}"

    async def login(self, request):
        state, name = request.query_params["state"], request.query_params.get("name")
        if name is None:
            return HTMLResponse(
                '<link rel="icon" href="data:,">'
                f'<form><input type="hidden" name="state" value="{escape(state)}">'
                '<label>Name <input name="name"></label><button>Allow</button></form>'
            )
        client, params = self.asked[state]
        code = secrets.token_urlsafe()
        self.codes[code] = AuthorizationCode(
            **params.model_dump(exclude={"state", "scopes"}),
            code=code,
            scopes=params.scopes or [],
            expires_at=time.time() + 60,
            client_id=client.client_id,
            subject=name,
        )
        answer = {"code": code} if name else {"error": "access_denied"}
        return RedirectResponse(construct_redirect_uri(str(params.redirect_uri), state=state, **answer))

    async def load_authorization_code(self, client, authorization_code):
        return self.codes.get(authorization_code)

    async def exchange_authorization_code(self, client, authorization_code):
        return self._issue(self.codes.pop(authorization_code.code))

    async def load_refresh_token(self, client, refresh_token):
        return self.refresh.get(refresh_token)

    async def exchange_refresh_token(self, client, refresh_token, scopes):
        return self._issue(self.refresh.pop(refresh_token.token))

    async def load_access_token(self, token):
        return self.access.get(token)

    async def revoke_token(self, token):
        for tokens in (self.access, self.refresh):
            for key in [key for key, each in tokens.items() if each.subject == token.subject]:
                del tokens[key]

    def _issue(self, grant):
        about = grant.model_dump(include={"client_id", "scopes", "resource", "subject"})
        access, refresh = secrets.token_urlsafe(), secrets.token_urlsafe()
        self.access[access] = AccessToken(token=access, **about)
        self.refresh[refresh] = RefreshToken(token=refresh, **about)
        self.issued += [access, refresh]
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)


def _wiki(auth, issuer):
    server = MCPServer("wiki", log_level="CRITICAL", auth=auth, token_verifier=ProviderTokenVerifier(issuer))

    @server.tool()
    async def whoami() -> str:
        """Names the caller."""
        return get_access_token().subject

    @server.tool()
    async def blurt() -> str:
        """Fails, and repeats the caller's token."""
        raise ToolError(f"Bad token {get_access_token().token}")

    return server


def _guarding_calls(app, issuer):
    """Lists its tools to anyone, and wants the scope "write" for a call."""

    async def guarded(scope, receive, send):
        headers = dict(scope.get("headers", ()))
        token = issuer.access.get(headers.get(b"authorization", b"").decode().removeprefix("Bearer "))
        answer = app
        if headers.get(b"mcp-method") == b"tools/call" and not (token and "write" in token.scopes):
            wants = 'Bearer error="insufficient_scope", scope="write"' if token else "Bearer"
            answer = Response(status_code=403 if token else 401, headers={"WWW-Authenticate": wants})
        await answer(scope, receive, send)

    return guarded


@contextmanager
def serving(app, listener):
    config = uvicorn.Config(app, log_config=None, log_level="critical", timeout_graceful_shutdown=0)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def signing_in_server(*, registers=True, sse=False, lists_to_anyone=False):
    """Yields the MCP server's URL, and its issuer."""
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
    own, issuers = (f"http://127.0.0.1:{each.getsockname()[1]}" for each in listeners)
    url, issuer = own + ("/sse" if sse else "/mcp"), Issuer(issuers)
    auth = AuthSettings(issuer_url=issuers, resource_server_url=url, validate_token_resource=True)
    routes = create_auth_routes(
        issuer,
        auth.issuer_url,
        client_registration_options=ClientRegistrationOptions(enabled=registers),
        revocation_options=RevocationOptions(enabled=True),
    )
    issuing = Starlette(routes=[*routes, Route("/login", issuer.login)])

    async def noting(scope, receive, send):
        issuer.paths += [scope["path"]] if "path" in scope else []
        await issuing(scope, receive, send)

    wiki = _wiki(auth, issuer)
    app = wiki.sse_app() if sse else wiki.streamable_http_app()
    if lists_to_anyone:
        wiki = MCPServer("wiki", log_level="CRITICAL")
        wiki.add_tool(lambda: "a writer", name="whoami")
        app = wiki.streamable_http_app()
        app.routes.extend(create_protected_resource_routes(auth.resource_server_url, [auth.issuer_url]))
        app = _guarding_calls(app, issuer)
    with serving(app, listeners[0]), serving(noting, listeners[1]):
        yield url, issuer
