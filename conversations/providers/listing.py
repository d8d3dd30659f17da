"""Asking a connection which models it has. LiteLLM's own listing blocks, and hides a wrong key."""

import asyncio
import re
from typing import TYPE_CHECKING, Any

from conversations.providers.failures import Failures, check_endpoint
from conversations.providers.kinds import api_url
from conversations.providers.protocol import Endpoint

if TYPE_CHECKING:
    from conversations.outside.httpx_client import AsyncClient

TIMEOUT_SECONDS = 10.0

_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|moderation|whisper|transcribe|dall-e|stable-diffusion|realtime|^(davinci|babbage)-"
    r"|\b(tts|image|imagen|audio|sora|veo|lyria|bge)\b",
    re.I,
)


async def list_models(endpoint: Endpoint) -> list[str]:
    """The ids of its chat models, sorted. Raises `ProviderError`."""
    if endpoint.kind == "litellm":
        return []
    check_endpoint(endpoint)
    import httpx  # Here, because every command imports this module and few of them list models.

    from conversations.outside.httpx_client import async_client

    failures = Failures(endpoint)
    try:
        # Making a client reads the certificate store, which would hold up the event loop.
        client = await asyncio.to_thread(async_client, timeout=None)
        async with client, asyncio.timeout(TIMEOUT_SECONDS):
            ids = await _read_pages(client, endpoint)
    except TimeoutError:
        raise failures.silent(TIMEOUT_SECONDS) from None
    except httpx.HTTPStatusError as error:
        raise failures.of_status(error.response.status_code, error.response.text) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise failures.unreachable(error) from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise failures.not_an_api() from None
    return sorted(model_id for model_id in ids if not _NOT_FOR_CHAT.search(model_id))


async def _read_pages(client: "AsyncClient", endpoint: Endpoint) -> set[str]:
    ids: set[str] = set()
    cursor: dict[str, str] = {}
    page_size = {"anthropic": {"limit": "1000"}, "gemini": {"pageSize": "1000"}}.get(endpoint.kind, {})
    read_page = _gemini_page if endpoint.kind == "gemini" else _data_page
    while True:
        response = await client.get(
            f"{api_url(endpoint)}/models", params=page_size | cursor, headers=_headers(endpoint)
        )
        found, next_cursor = read_page(response.raise_for_status().json())
        ids.update(found)
        if not next_cursor or next_cursor == cursor:
            return ids
        cursor = next_cursor


def _headers(endpoint: Endpoint) -> dict[str, str]:
    key = endpoint.api_key.strip()
    if endpoint.kind == "anthropic":
        return {"x-api-key": key, "anthropic-version": "2023-06-01"}
    if endpoint.kind == "gemini":
        return {"x-goog-api-key": key}
    return {"Authorization": f"Bearer {key}"} if key else {}


def _data_page(page: Any) -> tuple[list[str], dict[str, str]]:
    if isinstance(page, list):  # Some compatible servers leave out the envelope.
        page = {"data": page}
    # Ollama's `data` is null until a model has been pulled.
    ids = [str(model["id"]) for model in page["data"] or []]
    return ids, {"after_id": page["last_id"]} if page.get("has_more") and page.get("last_id") else {}


def _gemini_page(page: Any) -> tuple[list[str], dict[str, str]]:
    ids = [
        model["name"].removeprefix("models/")
        for model in page.get("models", [])
        if "generateContent" in model.get("supportedGenerationMethods", ["generateContent"])
    ]
    return ids, {"pageToken": page["nextPageToken"]} if page.get("nextPageToken") else {}
