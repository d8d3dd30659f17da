"""An admin's changes to MCP servers."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from conversations.actions.agreement import check_agreed
from conversations.actions.mcp_access import forget_sign_ins
from conversations.core.errors import NotFound
from conversations.core.requests import ToolSpec
from conversations.core.text import counted
from conversations.models.tools import McpAccess, McpOAuth, McpServer


@transaction.atomic
def save_mcp_server(
    server: McpServer, *, url: str, key: str, trusted: Mapping[str, str], agreed: Sequence[str] = ()
) -> McpServer:
    """`trusted` has each tool's `powers`.

    No key, sign-in or trust follows a server to a new address. Raises `NotAgreed` before they go.
    """
    if server.pk is not None:
        if (locked := _locked(server)) is None:
            raise NotFound("This MCP server has been removed.")
        server = locked
    if not server.from_file and url != server.url:
        check_agreed(_tied_to_url(server, is_key_replaced=bool(key)), agreed)
    server.trusted_tools, server.trusted_powers = list(trusted), dict(trusted)
    if not server.from_file:
        if url != server.url:
            server.url, server.listed_tools, server.trusted_tools = url, [], []
            server.set_key("")
            if server.pk is not None:
                forget_sign_ins(server)
        if key:
            server.set_key(key)
    if server.pk is None:
        # Left over from an entry that is no longer in the file.
        McpServer.objects.filter(name=server.name, from_file=True).delete()
    server.save()
    return server


@transaction.atomic
def save_oauth(server: McpServer, allowed_origins: Sequence[str], client_id: str, client_secret: str) -> None:
    """A blank secret keeps the stored one, unless the client is another."""
    for oauth in McpOAuth.objects.select_for_update().filter(server=server):
        if client_secret or client_id != oauth.client_id:
            oauth.set_key(client_secret)
        oauth.allowed_origins, oauth.client_id = list(allowed_origins), client_id
        oauth.save()


@transaction.atomic
def remember_listed_tools(server: McpServer, tools: Sequence[ToolSpec]) -> None:
    listed = {"listed_tools": [tool.model_dump() for tool in tools]}
    # Those who had this list before the others did follow the common one again.
    McpAccess.objects.filter(server__name=server.name, **listed).update(listed_tools=None)
    if server.from_file:
        McpServer.objects.update_or_create(name=server.name, from_file=True, defaults=listed)
    else:
        # Its URL may have changed while it was being asked.
        McpServer.objects.filter(pk=server.pk, url=server.url).update(**listed)


@transaction.atomic
def delete_mcp_server(server: McpServer, agreed: Sequence[str]) -> None:
    if locked := _locked(server):
        check_agreed(losses_on_removal(locked), agreed)
        locked.delete()


def losses_on_removal(server: McpServer) -> list[str]:
    address = [f"its URL, {server.url}"] if server.url else []
    return address + _tied_to_url(server, is_key_replaced=False)


def _tied_to_url(server: McpServer, is_key_replaced: bool) -> list[str]:
    losses = []
    if server.encrypted_key and not is_key_replaced:
        losses.append("its stored token")
    if McpOAuth.objects.filter(server_id=server.pk).exclude(client_id="").exists():
        losses.append("its OAuth client ID and secret")
    if McpAccess.objects.filter(server_id=server.pk, is_signed_in=True).exists():
        losses.append("everyone’s sign-ins to it")
    if server.listed_tools:
        losses.append(
            f"its list of {counted(len(server.listed_tools), 'tool')}, and everyone’s open sessions"
        )
    if server.trusted_tools:
        losses.append(f"the trust in {', '.join(server.trusted_tools)}")
    return losses


def _locked(server: McpServer) -> McpServer | None:
    return McpServer.objects.select_for_update().filter(pk=server.pk).first()
