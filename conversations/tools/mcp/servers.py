"""Where MCP servers are, and the file that declares them."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, HttpUrl, TypeAdapter, ValidationError

from conversations.core.errors import Invalid
from conversations.core.requests import ToolSpec

Pairs = tuple[tuple[str, str], ...]

_NAME = re.compile(r"[A-Za-z0-9_-]+")
# Values such as "1" or "true" are not secrets, and hiding them would garble messages.
_SHORTEST_KEY = 6


class ListedTool(ToolSpec, frozen=True):
    """Under the server's own name for it."""

    only_reads: bool = False
    """The server's word, which decides the order of calls but never their approval."""


@dataclass(frozen=True)
class McpAddress:
    """Has either a URL or a command. Keys turn up in URLs and arguments too, so the repr leaves those out."""

    name: str
    url: str = field(default="", repr=False)
    headers: Pairs = field(default=(), repr=False)
    command: str = ""
    args: tuple[str, ...] = field(default=(), repr=False)
    env: Pairs = field(default=(), repr=False)
    cwd: str = ""

    def without_keys(self, text: str) -> str:
        """For what a server says when it fails, which may repeat the credentials that it was given."""
        values = [value for _, value in (*self.headers, *self.env)]
        values += re.findall(r"(?<=:)[^:/@]+(?=@)|(?<==)[^&]+", self.url)
        # The last word is the token of "Bearer TOKEN".
        keys = {*values, *(value.rpartition(" ")[2] for value in values)}
        for key in sorted(keys, key=len, reverse=True):
            if len(key) >= _SHORTEST_KEY:
                text = text.replace(key, "[hidden]")
        return text


class _Entry(BaseModel, coerce_numbers_to_str=True):
    type: str = ""
    url: str = ""
    headers: dict[str, str] = {}
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    cwd: str = ""


def read_mcp_file(path: Path) -> list[McpAddress]:
    addresses = []
    for name, entry in _read_entries(path).items():
        if isinstance(entry, dict) and entry.get("disabled") in (True, "true"):
            continue
        try:
            addresses.append(_address(name, entry))
        except Invalid as error:
            raise Invalid(f"{path}, server {json.dumps(name)}: {error}") from None
    return addresses


def _read_entries(path: Path) -> dict[str, Any]:
    try:
        content = path.read_bytes()
        if not content.strip():
            return {}
        document = json.loads(content, object_pairs_hook=_without_repeats)
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise Invalid(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise Invalid(f"{path} cannot be read: save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise Invalid(
            f"{path} is not valid JSON, which has no comments or trailing commas: {error}."
        ) from None
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{path} is not valid JSON: {error}.") from None
    entries = document.get("mcpServers") if isinstance(document, dict) else None
    if not isinstance(entries, dict):
        raise Invalid(f'{path} must have the form {{"mcpServers": {{"name": {{...}}}}}}.')
    return entries


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A copied entry that kept its name would otherwise replace the first without a word."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"{json.dumps(key)} appears twice")
        found[key] = value
    return found


def _address(name: str, written: object) -> McpAddress:
    if not _NAME.fullmatch(name):
        raise Invalid("a name can have only letters, digits, - and _.")
    if not isinstance(written, dict):
        raise Invalid('it must be an object with a "command" or a "url".')
    try:
        entry = _Entry.model_validate({key: value for key, value in written.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise Invalid(f'"{place}": {problem["msg"].replace("tuple", "list")}.') from None
    command, url = entry.command.strip(), entry.url.strip()
    if bool(command) == bool(url):
        raise Invalid('give either a "command" or a "url".')
    if command:
        return McpAddress(name, command=command, args=entry.args, env=_pairs(entry.env), cwd=entry.cwd)
    if entry.type == "sse":
        raise Invalid("the older SSE transport is not supported. Use the server's streamable HTTP address.")
    try:
        TypeAdapter(HttpUrl).validate_python(url)
    except ValidationError:
        raise Invalid('"url" must be a whole http:// or https:// address.') from None
    return McpAddress(name, url=url, headers=_pairs(entry.headers))


def _pairs(values: dict[str, str]) -> Pairs:
    # Sorted, so that reordering the file does not restart a server.
    return tuple(sorted(values.items()))
