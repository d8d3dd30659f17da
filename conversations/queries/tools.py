"""Which tools there are, and which may run without asking."""

from dataclasses import dataclass, replace
from functools import cached_property

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from conversations.core.errors import Invalid
from conversations.models import SetupChange, User
from conversations.models.tools import McpAccess, McpOAuth, McpSecret, McpServer
from conversations.queries.presets import usable_presets
from conversations.tools.builtin import BUILTIN_TOOLS
from conversations.tools.mcp.client import McpTool, qualified_name
from conversations.tools.mcp.file import read_mcp_file
from conversations.tools.mcp.servers import ListedTool, McpAddress
from conversations.tools.protocol import Tool


@dataclass(frozen=True)
class OfferedTool:
    tool: Tool
    trusted: bool


class Toolbox:
    """The tools on offer to one person, or else to everyone, as they stood when this was made."""

    def __init__(self, user_id: int | None = None) -> None:
        self._user_id, self.file_problem = user_id, ""
        try:
            self._declared = {address.name: address for address in read_mcp_file(settings.MCP_FILE)}
        except Invalid as error:
            # A typo made while the server runs must not stop people chatting. Settings shows it.
            self._declared, self.file_problem = {}, str(error)
        stored = {server.name: server for server in McpServer.objects.select_related("oauth")}
        self.servers = {name: McpServer(name=name, from_file=True) for name in self._declared} | {
            name: server for name, server in stored.items() if name in self._declared or not server.from_file
        }

    @property
    def problems(self) -> list[str]:
        return [*filter(None, [self.file_problem, *(each.problem for each in self._declared.values())])]

    def address_of(self, server: McpServer) -> McpAddress:
        address, found = self._written_address(server), self.oauth_of(server)
        if found is None:
            return address
        oauth = replace(address.oauth, issuer=found.issuer, allowed_origins=tuple(found.allowed_origins))
        if not server.from_file:
            oauth = replace(oauth, client_id=found.client_id, client_secret=found.stored_key() or "")
        return replace(address, oauth=oauth)

    def oauth_of(self, server: McpServer) -> McpOAuth | None:
        """None unless the server, at its present address, signs people in."""
        found: McpOAuth | None = getattr(server, "oauth", None)
        if found is None:
            return None
        address = self._written_address(server)
        return found if address.may_sign_in and found.url_digest == address.url_digest else None

    def access_to(self, server: McpServer) -> McpAccess:
        return self._accesses.get(server.pk) or McpAccess()

    def listed_by(self, server: McpServer) -> list[ListedTool]:
        own = self.access_to(server).listed_tools
        return [ListedTool.model_validate(tool) for tool in (server.listed_tools if own is None else own)]

    def tools(self) -> dict[str, OfferedTool]:
        offered = {name: OfferedTool(tool, trusted=True) for name, tool in BUILTIN_TOOLS.items()}
        for server in self.servers.values():
            address = self.address_of(server)
            for listed in self.listed_by(server):
                tool = McpTool(address, listed)
                offered[tool.spec.name] = OfferedTool(tool, is_trusted(server, listed))
        return offered

    def sign_ins(self) -> dict[str, bool]:
        """The servers that sign people in, and whether this person is."""
        return {
            name: self.access_to(server).is_signed_in
            for name, server in self.servers.items()
            if self.oauth_of(server)
        }

    def why_absent(self, tool: str) -> str:
        for server, is_signed_in in self.sign_ins().items():
            if not is_signed_in and tool.startswith(qualified_name(server, "x").partition("__")[0] + "__"):
                return f"The tool {tool} was not offered. Sign in to {server}, from the Tools list."
        return f"The tool {tool} is no longer available."

    def _written_address(self, server: McpServer) -> McpAddress:
        if server.from_file:
            return self._declared[server.name]
        key = server.stored_key()
        return McpAddress(server.name, server.url, (("Authorization", f"Bearer {key}"),) if key else ())

    @cached_property
    def _accesses(self) -> dict[int, McpAccess]:
        if self._user_id is None:
            return {}
        return {access.server_id: access for access in McpAccess.objects.filter(user_id=self._user_id)}


def is_trusted(server: McpServer, tool: ListedTool) -> bool:
    return tool.name in server.trusted_tools and server.trusted_powers.get(tool.name, "") in ("", tool.powers)


def secrets_of(server: str, user_id: int) -> QuerySet[McpSecret]:
    own = McpSecret.objects.filter(access__server__name=server, access__user_id=user_id)
    return own.exclude(expires_at__lte=timezone.now())


def stored_secret(server: str, user_id: int, name: str) -> str | None:
    secret = secrets_of(server, user_id).filter(name=name).first()
    return secret.stored_key() if secret else None


def tools_chosen_by(user: User) -> set[str]:
    """The names in their conversations, their branches and the presets that they can use, on offer or not."""
    holders = (usable_presets(user), user.conversations.all())
    chosen = (rows.order_by().values_list("stored_options__tools", flat=True).distinct() for rows in holders)
    of_branches = SetupChange.objects.filter(conversation__owner=user).values_list(
        "stored_values__tools", flat=True
    )
    return {name for lists in (*chosen, of_branches.distinct()) for names in lists for name in names or ()}
