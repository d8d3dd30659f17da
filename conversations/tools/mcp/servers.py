"""Where MCP servers are, and what is stored about them."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from conversations.core.requests import ToolSpec

Pairs = tuple[tuple[str, str], ...]

# Values such as "1" or "true" are not secrets, and hiding them would garble messages.
_SHORTEST_KEY = 6


class ListedTool(ToolSpec, frozen=True):
    """Under the server's own name for it."""

    only_reads: bool = False
    """The server's word, which decides the order of calls but never their approval."""

    @property
    def powers(self) -> str:
        """A digest of what an admin's trust is given to. A reworded description changes none of it."""
        described = json.dumps([self.input_schema, self.only_reads], sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()


@dataclass(frozen=True)
class OAuth:
    issuer: str = ""
    """Blank until the server has been found to sign people in."""
    allowed_origins: tuple[str, ...] = ()
    """Besides the server's own."""
    client_id: str = field(default="", repr=False)
    client_secret: str = field(default="", repr=False)
    scopes: tuple[str, ...] = ()


@dataclass(frozen=True)
class McpAddress:
    """Has a URL, a command or a problem. Keys turn up anywhere in it, so the repr has only its name."""

    name: str
    url: str = field(default="", repr=False)
    headers: Pairs = field(default=(), repr=False)
    command: str = field(default="", repr=False)
    args: tuple[str, ...] = field(default=(), repr=False)
    env: Pairs = field(default=(), repr=False)
    cwd: str = field(default="", repr=False)
    is_sse: bool = False
    oauth: OAuth = OAuth()
    variables: Pairs = field(default=(), repr=False)
    """Those of the environment that went into it."""
    problem: str = ""

    @property
    def may_sign_in(self) -> bool:
        return bool(self.url) and all(name.lower() != "authorization" for name, _ in self.headers)

    @property
    def url_digest(self) -> str:
        return hashlib.sha256(self.url.encode(errors="replace")).hexdigest()

    def without_keys(self, text: str, *other_keys: str) -> str:
        """For what a server says when it fails, which may repeat the credentials that it was given."""
        values = [*other_keys, *(value for _, value in (*self.headers, *self.env))]
        values += re.findall(r"(?<=:)[^:/@]+(?=@)|(?<==)[^&]+", self.url)
        # The last word is the token of "Bearer TOKEN".
        keys = dict.fromkeys([*values, *(value.rpartition(" ")[2] for value in values)], "[hidden]")
        keys |= {value: f"${{{name}}}" for name, value in self.variables}
        for key in sorted(keys, key=len, reverse=True):
            if len(key) >= _SHORTEST_KEY:
                text = text.replace(key, keys[key])
        return text


class Records(Protocol):
    """What is stored for one person about one server."""

    @property
    def user_id(self) -> int: ...

    async def keep_tools(self, tools: Sequence[ListedTool]) -> None: ...

    async def explain_refusal(self, scopes: Sequence[str]) -> str:
        """Notes that the server wants credentials, and says what the person can do about it."""

    async def secret(self, key: str) -> str | None: ...

    async def swap_secret(self, key: str, old: str | None, new: str | None, seconds: int | None) -> bool:
        """Only if it still has the old value. None is no value, or no end."""
