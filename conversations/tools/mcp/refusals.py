"""What a person is told when a server wants to know who they are."""

import re
from collections.abc import Sequence

from conversations.core.errors import Invalid

_SIGN_IN = 'The MCP server "{}" needs you to sign in, from the Tools list in a browser. The call was not run.'
_ASKS_FOR_SIGN_IN = re.compile(re.escape(_SIGN_IN).replace(r"\{\}", "([A-Za-z0-9_-]+)"))


class CredentialsWanted(Invalid):
    """The server has no token of the admin's, and did not act. A sign-in may satisfy it."""

    def __init__(self, server: str, scopes: Sequence[str] = ()) -> None:
        super().__init__(
            f'The MCP server "{server}" wants credentials (HTTP 401). Check its token or headers.'
        )
        self.scopes = scopes


def asking_for_sign_in(server: str) -> str:
    return _SIGN_IN.format(server)


def server_to_sign_in_to(result: str) -> str:
    """The server that a stored result asks for a sign-in to, if it does."""
    match = _ASKS_FOR_SIGN_IN.fullmatch(result)
    return match[1] if match else ""
