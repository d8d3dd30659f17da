"""One person's sign-in to one server. The mcp package does OAuth, and keeps all its state in `Records`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from mcp.client import oauth as sdk

from conversations.core.errors import Invalid
from conversations.outside.httpx2_client import OriginNotAllowed, async_client_within, origin_of
from conversations.tools.mcp.servers import McpAddress, Records

if TYPE_CHECKING:
    from conversations.outside.httpx2_client import AsyncClient

_CAUSES = {
    "access_denied": "it was declined",
    "wrong_session": "it was begun in another browser, or before you last signed in to Coppice",
    "unknown_state": "the request is too old, or is not yours",
    "expired": "the request is too old",
    "insecure_server_url": "it needs HTTPS, for Coppice's own address too",
    "issuer_not_listed": (
        "its client ID is for another issuer. An admin can take it out, test, and give a new one"
    ),
}


@dataclass(frozen=True)
class Discovered:
    issuer: str
    """Blank if it is at an origin that is not allowed yet."""
    origins: list[str]
    """Besides the server's own."""


async def discover(address: McpAddress) -> Discovered | None:
    """None if the server does not sign people in. Raises Invalid."""
    context = sdk.StepContext(
        server_url=address.url, settings=_settings(address), http_client_factory=_clients(address)
    )
    with _explained(address):
        try:
            found = (await sdk.OAuthSteps().discover(context)).authorization_server
        except sdk.OAuthError as error:
            if origin := _refused_origin(error):
                return Discovered("", [origin])
            if error.reason == "metadata_not_found":
                return None
            raise
    # For a server that publishes nothing, the package guesses the endpoints. Real metadata must have this.
    if "response_types_supported" not in found.model_dump():
        return None
    endpoints = (found.authorization_endpoint, found.registration_endpoint, found.revocation_endpoint)
    origins = {origin_of(url) for url in (found.issuer, found.token_endpoint, *endpoints) if url}
    return Discovered(found.issuer, sorted(origins - {origin_of(address.url)}))


def redirect_uri(callback_base: str, issuer: str) -> str:
    return f"{callback_base}{sdk.issuer_hash(issuer)}/"


class SignIn:
    """Its methods raise Invalid."""

    def __init__(self, address: McpAddress, records: Records) -> None:
        self._address, self._user_id = address, str(records.user_id)
        self._app = sdk.OAuthApp(
            "Coppice",
            store=_Store(records),
            server_settings={address.url: _settings(address)},
            http_client_factory=_clients(address),
        )
        self.auth = self._app.auth(address.url, user_id=self._user_id)

    async def begin(self, callback_base: str, session: str, back: str, scopes: Sequence[str]) -> str:
        """Gives the address at which the person signs in."""
        with _explained(self._address):
            request = await self.auth.start_authorization(
                session_id=session,
                data={"back": back},
                additional_scopes=scopes,
                redirect_uri=callback_base + "{issuer_hash}/",
            )
        return request.url

    async def finish(self, callback_url: str, session: str) -> tuple[str, str]:
        """Gives the place that `begin` was given, if it is known, and the problem, if there was one."""
        try:
            result = await self._app.finish_authorization(
                callback_url, user_id=self._user_id, session_id=session
            )
        except sdk.OAuthError as error:
            data = error.data if isinstance(error, sdk.AuthorizationFailedError) else None
            return (data or {}).get("back", ""), _message(self._address, error)
        return result.data["back"], ""

    async def end(self) -> bool:
        """Says whether the issuer revoked the tokens too."""
        with _explained(self._address):
            return await self.auth.delete_tokens()


def cause_of(error: sdk.OAuthError) -> str:
    if origin := _refused_origin(error):
        return f"an admin has not allowed {origin}, and can do so after Save and test"
    if isinstance(error, sdk.PreRegistrationRequiredError):
        return "it registers no clients, so an admin must give Coppice a client ID"
    return _CAUSES.get(error.reason, str(error))


def _refused_origin(error: BaseException | None) -> str:
    while error and not isinstance(error, OriginNotAllowed):
        error = error.__cause__
    return error.origin if isinstance(error, OriginNotAllowed) else ""


def _message(address: McpAddress, error: sdk.OAuthError) -> str:
    return f"Signing in to {address.name} failed: {address.without_keys(cause_of(error))}."


@contextmanager
def _explained(address: McpAddress) -> Iterator[None]:
    try:
        yield
    except sdk.OAuthError as error:
        raise Invalid(_message(address, error)) from None


def _settings(address: McpAddress) -> sdk.ServerSettings:
    given, client = address.oauth, None
    if given.client_id and given.issuer:
        client = sdk.RegisteredClient(
            issuer=given.issuer, client_id=given.client_id, client_secret=given.client_secret or None
        )
    return sdk.ServerSettings(
        client=client,
        scopes=given.scopes or None,
        # The admin chose that address.
        allow_insecure_http=address.url.startswith("http://"),
    )


def _clients(address: McpAddress) -> Callable[[], "AsyncClient"]:
    return partial(async_client_within, {origin_of(address.url), *address.oauth.allowed_origins})


class _Store:
    def __init__(self, records: Records) -> None:
        self._records = records

    async def get(self, key: sdk.StoreKey, /) -> str | None:
        return await self._records.secret(str(key))

    async def compare_and_set(
        self, key: sdk.StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        return await self._records.swap_secret(str(key), expected, value, ttl)
