"""mcp.json, as other clients write it."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, HttpUrl, TypeAdapter, ValidationError, field_validator

from conversations.core.errors import Invalid
from conversations.tools.mcp.servers import McpAddress, OAuth, Pairs
from conversations.tools.mcp.variables import Variables

_NAME = re.compile(r"[A-Za-z0-9_-]+")


class _OAuth(BaseModel, coerce_numbers_to_str=True):
    client_id: str = Field("", alias="clientId")
    client_secret: str = Field("", alias="clientSecret")
    scopes: str | list[str] = ""


class _Entry(BaseModel, coerce_numbers_to_str=True):
    type: str = ""
    url: str = ""
    headers: dict[str, str] = {}
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    cwd: str = ""
    oauth: _OAuth = _OAuth.model_validate({})

    @field_validator("oauth", mode="before")
    @classmethod
    def _only_an_object(cls, written: object) -> object:
        """Some clients write true or false here. The server itself says whether it signs people in."""
        return written if isinstance(written, dict) else {}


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
    if bool(entry.command.strip()) == bool(entry.url.strip()):
        raise Invalid('give either a "command" or a "url".')
    variables = Variables()
    address = (_of_command if entry.command.strip() else _of_url)(name, entry, variables)
    # The file is sound, and its other servers work.
    if missing := " and ".join(sorted(variables.missing)):
        advice = "Set it in the environment or in .env, and restart Coppice."
        return McpAddress(name, problem=f'The MCP server "{name}" needs the variable {missing}. {advice}')
    if not address.command:
        try:
            TypeAdapter(HttpUrl).validate_python(address.url)
        except ValidationError:
            if entry.command.strip():
                return McpAddress(name, problem=f'The MCP server "{name}" has an empty "command".')
            raise Invalid('"url" must be a whole http:// or https:// address.') from None
    return replace(address, variables=_pairs(variables.used))


def _of_command(name: str, entry: _Entry, variables: Variables) -> McpAddress:
    command = variables.fill(entry.command).strip()
    args = variables.fill_arguments(command, entry.args, entry.env)
    env = variables.for_the_shell | {key: variables.fill(value) for key, value in entry.env.items()}
    return McpAddress(name, command=command, args=args, env=_pairs(env), cwd=variables.fill(entry.cwd))


def _of_url(name: str, entry: _Entry, variables: Variables) -> McpAddress:
    fill, given = variables.fill, entry.oauth
    scopes = given.scopes if isinstance(given.scopes, str) else " ".join(given.scopes)
    return McpAddress(
        name,
        url=fill(entry.url).strip(),
        headers=_pairs({key: fill(value) for key, value in entry.headers.items()}),
        is_sse=entry.type == "sse",
        oauth=OAuth(
            client_id=fill(given.client_id),
            client_secret=fill(given.client_secret),
            scopes=tuple(fill(scopes).split()),
        ),
    )


def _pairs(values: dict[str, str]) -> Pairs:
    # Sorted, so that reordering the file does not restart a server.
    return tuple(sorted(values.items()))
