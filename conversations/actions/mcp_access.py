"""What is learnt from an MCP server about signing in, and each person's standing with it."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from conversations.core.errors import NotFound
from conversations.models.tools import McpAccess, McpOAuth, McpSecret, McpServer
from conversations.queries.tools import Toolbox, stored_secret
from conversations.tools.mcp.servers import ListedTool, McpAddress


@transaction.atomic
def remember_oauth(address: McpAddress, issuer: str, origins: Sequence[str]) -> McpOAuth:
    server = _locked_server(address)
    if McpOAuth.objects.filter(server=server).exclude(url_digest=address.url_digest).exists():
        forget_sign_ins(server)
    oauth, _ = McpOAuth.objects.get_or_create(server=server, url_digest=address.url_digest)
    oauth.issuer = issuer or oauth.issuer
    oauth.named_origins = sorted({*oauth.allowed_origins, *origins})
    oauth.save()
    return oauth


@transaction.atomic
def change_access(address: McpAddress, user_id: int, **fields: object) -> None:
    McpAccess.objects.update_or_create(server=_locked_server(address), user_id=user_id, defaults=fields)


@transaction.atomic
def remember_own_tools(address: McpAddress, user_id: int, tools: Sequence[ListedTool]) -> None:
    listed = [tool.model_dump() for tool in tools]
    is_common = listed == _locked_server(address).listed_tools
    change_access(address, user_id, listed_tools=None if is_common else listed)


@transaction.atomic
def swap_secret(
    address: McpAddress, user_id: int, name: str, old: str | None, new: str | None, seconds: int | None
) -> bool:
    access, _ = McpAccess.objects.get_or_create(server=_locked_server(address), user_id=user_id)
    if stored_secret(address.name, user_id, name) != old:
        return False
    access.secrets.filter(name=name).delete()
    if new is not None:
        expires_at = timezone.now() + timedelta(seconds=seconds) if seconds else None
        secret = McpSecret(access=access, name=name, expires_at=expires_at)
        secret.set_key(new)
        secret.save()
    return True


def forget_sign_ins(server: McpServer) -> None:
    McpOAuth.objects.filter(server=server).delete()
    server.accesses.all().delete()


def forget_outdated_sign_ins() -> None:
    """Those that were never finished, and those to servers that have moved in mcp.json, or left it."""
    McpSecret.objects.filter(expires_at__lte=timezone.now()).delete()
    toolbox = Toolbox()
    # A typo or an unset variable hides a server for a while, and must not sign anyone out.
    if toolbox.file_problem:
        return
    for server in McpServer.objects.filter(from_file=True, oauth__isnull=False):
        is_declared = server.name in toolbox.servers
        if not (is_declared and (toolbox.oauth_of(server) or toolbox.address_of(server).problem)):
            forget_sign_ins(server)


def _locked_server(address: McpAddress) -> McpServer:
    """Its URL may have changed while it was being asked, and nothing may follow it to the new one."""
    toolbox = Toolbox()
    server = toolbox.servers.get(address.name)
    if server and toolbox.address_of(server).url == address.url:
        if server.pk is None:
            server, _ = McpServer.objects.get_or_create(name=server.name, from_file=True)
        if locked := McpServer.objects.select_for_update().filter(pk=server.pk, url=server.url).first():
            return locked
    raise NotFound(f'The MCP server "{address.name}" has been moved or removed.')
