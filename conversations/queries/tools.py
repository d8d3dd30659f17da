"""Which tools there are, and which may run without asking."""

from dataclasses import dataclass

from django.conf import settings

from conversations.core.errors import Invalid
from conversations.models import McpServer, User
from conversations.tools.builtin import BUILTIN_TOOLS
from conversations.tools.mcp.client import McpTool
from conversations.tools.mcp.servers import ListedTool, McpAddress, read_mcp_file
from conversations.tools.protocol import Tool


@dataclass(frozen=True)
class OfferedTool:
    tool: Tool
    trusted: bool


class Toolbox:
    """The tools on offer, as they stood when this was made."""

    def __init__(self) -> None:
        self.file_problem = ""
        try:
            self._declared = {address.name: address for address in read_mcp_file(settings.MCP_FILE)}
        except Invalid as error:
            # A typo made while the server runs must not stop people chatting. Settings shows it.
            self._declared, self.file_problem = {}, str(error)
        stored = {server.name: server for server in McpServer.objects.all()}
        self.servers = {name: McpServer(name=name, from_file=True) for name in self._declared} | {
            name: server for name, server in stored.items() if name in self._declared or not server.from_file
        }

    def address_of(self, server: McpServer) -> McpAddress:
        if server.from_file:
            return self._declared[server.name]
        key = server.stored_key()
        return McpAddress(server.name, server.url, (("Authorization", f"Bearer {key}"),) if key else ())

    def tools(self) -> dict[str, OfferedTool]:
        offered = {name: OfferedTool(tool, trusted=True) for name, tool in BUILTIN_TOOLS.items()}
        for server in self.servers.values():
            address = self.address_of(server)
            for listed in map(ListedTool.model_validate, server.listed_tools):
                tool = McpTool(address, listed)
                offered[tool.spec.name] = OfferedTool(tool, listed.name in server.trusted_tools)
        return offered


def tools_chosen_by(user: User) -> set[str]:
    """The names in their presets and conversations, on offer or not."""
    holders = (user.presets.all(), user.conversations.all())
    chosen = (rows.order_by().values_list("stored_options__tools", flat=True).distinct() for rows in holders)
    return {name for lists in chosen for names in lists for name in names or ()}
