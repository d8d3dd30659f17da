"""Asking a connection about its models. LiteLLM's own listing blocks, and hides a wrong key."""

import asyncio
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from conversations.core.errors import ProviderError
from conversations.providers.failures import Failures, check_endpoint
from conversations.providers.kinds import api_url, server_root
from conversations.providers.listing_entries import Report, ollama_report_of, report_of
from conversations.providers.listing_filter import is_for_chat
from conversations.providers.protocol import Endpoint

if TYPE_CHECKING:
    from conversations.outside.httpx_client import AsyncClient

TIMEOUT_SECONDS = 20.0

_SHOWN_AT_ONCE = 4
# At these addresses a compatible server is the provider that LiteLLM lists, with its prices.
_PROVIDER_AT = {
    "api.groq.com": "groq",
    "api.mistral.ai": "mistral",
    "api.deepseek.com": "deepseek",
    "api.x.ai": "xai",
}


class NoListing(ProviderError):
    """The server has no such route, and may chat all the same."""


async def list_models(endpoint: Endpoint) -> dict[str, Report]:
    """What it reports of each of its chat models, in the order of their ids. Raises `ProviderError`."""
    if endpoint.kind == "litellm":
        return {}
    check_endpoint(endpoint)
    import httpx  # Here, because every command imports this module and few of them list models.

    from conversations.outside.httpx_client import async_client

    failures = Failures(endpoint)
    try:
        # Making a client reads the certificate store, which would hold up the event loop.
        client = await asyncio.to_thread(async_client, timeout=None, headers=_headers(endpoint))
        async with client, asyncio.timeout(TIMEOUT_SECONDS):
            reports = await (_of_ollama if endpoint.kind == "ollama" else _of_server)(client, endpoint)
    except TimeoutError:
        raise failures.silent(TIMEOUT_SECONDS) from None
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
        failure = failures.of_status(status, error.response.text)
        raise NoListing(failure.kind, str(failure)) if status in (404, 405, 501) else failure from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise failures.unreachable(error) from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise failures.not_an_api() from None
    return dict(sorted(reports.items()))


async def _of_server(client: "AsyncClient", endpoint: Endpoint) -> dict[str, Report]:
    entries = await _read_pages(client, endpoint)
    await _add_details(client, endpoint, entries)
    # Off the event loop, since it may be the first to read LiteLLM's list.
    return await asyncio.to_thread(_reports_of, endpoint, entries)


def _reports_of(endpoint: Endpoint, entries: dict[str, Any]) -> dict[str, Report]:
    provider = _PROVIDER_AT.get(urlsplit(api_url(endpoint)).hostname or "")
    return {
        model_id: report_of(entry) | ({"listed_under": provider} if provider else {})
        for model_id, entry in entries.items()
        if is_for_chat(provider or endpoint.kind, model_id, entry)
    }


async def _read_pages(client: "AsyncClient", endpoint: Endpoint) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    cursor: dict[str, str] = {}
    page_size = {"anthropic": {"limit": "1000"}, "gemini": {"pageSize": "1000"}}.get(endpoint.kind, {})
    read_page = _gemini_page if endpoint.kind == "gemini" else _data_page
    while True:
        response = await client.get(f"{api_url(endpoint)}/models", params=page_size | cursor)
        found, next_cursor = read_page(response.raise_for_status().json())
        entries |= found
        if not next_cursor or next_cursor == cursor:
            return entries
        cursor = next_cursor


async def _add_details(client: "AsyncClient", endpoint: Endpoint, entries: dict[str, Any]) -> None:
    """llama.cpp and LM Studio say more on routes of their own, and sign their listings."""
    root = server_root(endpoint)
    first: dict[str, Any] = next(iter(entries.values()), {})
    # Only llama.cpp's router gives a status, and asking it about a model would load that model.
    if first.get("owned_by") == "llamacpp" and "status" not in first:
        properties = await _if_served(client, f"{root}/props")
        first.update(
            properties, context_length=properties.get("default_generation_settings", {}).get("n_ctx")
        )
    elif first.get("owned_by") == "organization_owner":
        for model in (await _if_served(client, f"{root}/api/v1/models")).get("models", []):
            entries.get(model["key"], {}).update(model)
            for instance in model.get("loaded_instances", []):
                entries.get(instance["id"], {}).update(model, loaded_instances=[instance])


async def _of_ollama(client: "AsyncClient", endpoint: Endpoint) -> dict[str, Report]:
    root, turn = server_root(endpoint), asyncio.Semaphore(_SHOWN_AT_ONCE)
    tags = (await client.get(f"{root}/api/tags")).raise_for_status().json()
    names = [model["name"] for model in tags["models"] or []]

    async def show(name: str) -> Any:
        async with turn:
            return await _if_served(client, f"{root}/api/show", {"model": name})

    return {
        name: ollama_report_of(shown)
        for name, shown in zip(names, await asyncio.gather(*map(show, names)), strict=True)
        if "completion" in (shown.get("capabilities") or ["completion"])
    }


async def _if_served(client: "AsyncClient", url: str, body: Any = None) -> Any:
    """An older server, a gateway or a damaged model may refuse, and the rest of the listing still holds."""
    response = await client.request("POST" if body else "GET", url, json=body)
    return (
        response.json() if response.is_success and "json" in response.headers.get("content-type", "") else {}
    )


def _headers(endpoint: Endpoint) -> dict[str, str]:
    key = endpoint.api_key.strip()
    if endpoint.kind == "anthropic":
        return {"x-api-key": key, "anthropic-version": "2023-06-01"}
    if endpoint.kind == "gemini":
        return {"x-goog-api-key": key}
    return {"Authorization": f"Bearer {key}"} if key else {}


def _data_page(page: Any) -> tuple[dict[str, Any], dict[str, str]]:
    if isinstance(page, list):  # Some compatible servers leave out the envelope.
        page = {"data": page}
    # Ollama's `data` is null until a model has been pulled.
    entries = {str(model["id"]): model for model in page["data"] or []}
    return entries, {"after_id": page["last_id"]} if page.get("has_more") and page.get("last_id") else {}


def _gemini_page(page: Any) -> tuple[dict[str, Any], dict[str, str]]:
    entries = {model.pop("name").removeprefix("models/"): model for model in page.get("models", [])}
    return entries, {"pageToken": page["nextPageToken"]} if page.get("nextPageToken") else {}
