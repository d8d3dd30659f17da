"""The arguments that pin a LiteLLM call to one connection.

Left without a key or an address, LiteLLM takes one from the environment, even another provider's:
a keyless call to Cerebras is sent OPENAI_API_KEY. So both are always given.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import litellm
from litellm import openai_compatible_providers  # type: ignore[attr-defined]
from litellm.llms.custom_httpx.http_handler import get_async_httpx_client
from litellm.responses.bridge_check import responses_api_bridge_check
from openai import AsyncOpenAI

from conversations.providers.failures import Failures
from conversations.providers.kinds import KINDS, api_url
from conversations.providers.protocol import Endpoint

PLACEHOLDER_KEY = "no-key"

# hosted_vllm is LiteLLM's plainest OpenAI dialect: it applies none of the rules for OpenAI's own models.
_PROVIDER_OF_KIND = {"compatible": "hosted_vllm"}
_KIND_OF_PROVIDER = {
    **{name: name for name in ("openai", "anthropic", "gemini", "openrouter")},
    "hosted_vllm": "compatible",
    # Its own route makes a session that cannot be replaced.
    "aiohttp_openai": "compatible",
}
_WITH_CLOUD_CREDENTIALS = ("bedrock", "sagemaker", "vertex_ai")
_WITH_INTERACTIVE_LOGIN = ("chatgpt", "github_copilot")
# With no address of their own, these fall back to OpenAI's or Anthropic's.
_BORROWING_AN_ADDRESS = (
    "openai",
    "custom_openai",
    "aiohttp_openai",
    "text-completion-openai",
    "anthropic_text",
)


def route(
    endpoint: Endpoint, model_id: str, settings: Mapping[str, Any] = {}, by_responses: bool = False
) -> dict[str, Any]:
    """`settings` are the call's own, tools included, since they decide which of OpenAI's APIs it needs."""
    if endpoint.kind == "litellm":
        return _route_by_prefix(endpoint, model_id, settings, by_responses)
    provider = _PROVIDER_OF_KIND.get(endpoint.kind, endpoint.kind)
    key, url = endpoint.api_key.strip() or PLACEHOLDER_KEY, api_url(endpoint)
    handler = get_async_httpx_client("coppice")
    client: object = handler
    extras: dict[str, Any] = {}
    is_demanded = by_responses and provider in ("openai", "hosted_vllm")
    if is_demanded or (provider == "openai" and _needs_responses_api(model_id, settings)):
        provider, model_id = "openai", f"responses/{model_id}"
        # That API keeps each exchange on OpenAI's servers unless it is told not to.
        extras = {"_skip_responses_api_bridge": False, "store": False}
        if settings.get("tools"):
            extras["extra_body"] = {"include": ["reasoning.encrypted_content"]}
    elif provider == "openai":
        http_client: Any = handler.client  # The SDK takes httpx's client, though it is typed for httpx2's.
        client = AsyncOpenAI(api_key=key, base_url=url, http_client=http_client, max_retries=0)
    elif provider == "anthropic":
        url = url.removesuffix("/v1")
    elif provider == "gemini":
        model_id = quote(model_id.removeprefix("models/"), safe="")  # It becomes part of the URL's path.
    return {"model": f"{provider}/{model_id}", "api_key": key, "api_base": url, "client": client, **extras}


def _needs_responses_api(model_id: str, settings: Mapping[str, Any]) -> bool:
    """From GPT-5.4 on, chat completions refuses tools with reasoning, and the newest always reason."""
    facts, _ = responses_api_bridge_check(
        model_id,
        "openai",
        tools=settings.get("tools"),
        reasoning_effort=settings.get("reasoning_effort"),
        # The rule is the model's, so it holds behind a gateway too. This address is only looked at.
        api_base="https://api.openai.com/v1",
    )
    return facts.get("mode") == "responses"


def _route_by_prefix(
    endpoint: Endpoint, model_id: str, settings: Mapping[str, Any], by_responses: bool
) -> dict[str, Any]:
    failures = Failures(endpoint, model_id)
    provider, _, bare_id = model_id.partition("/")
    key, url = endpoint.api_key.strip(), api_url(endpoint)
    # Without a prefix LiteLLM guesses the provider, and with it where the key goes.
    if not bare_id or provider not in litellm.provider_list:
        raise failures.misconfigured(
            f"needs ids that start with a LiteLLM provider, as groq/… does, not {model_id}"
        )
    if provider in _WITH_INTERACTIVE_LOGIN:
        raise failures.misconfigured(f"cannot use {provider}, which signs in at a terminal")
    if provider.startswith(_WITH_CLOUD_CREDENTIALS):
        if url:
            raise failures.misconfigured(
                f"cannot have a URL, which would be sent this machine's {provider} login"
            )
        return {"model": model_id, "api_key": key or None}
    if (kind := _KIND_OF_PROVIDER.get(provider)) and (url or KINDS[kind].default_base_url):
        return route(replace(endpoint, kind=kind), bare_id, settings, by_responses)
    key = key or PLACEHOLDER_KEY
    _, handled_by, _, own_url = litellm.get_llm_provider(model_id, api_base=url or None, api_key=key)
    borrows = handled_by in _BORROWING_AN_ADDRESS or handled_by in openai_compatible_providers
    if borrows and not (url or own_url):
        raise failures.misconfigured(f"needs a URL for {provider}")
    return {"model": model_id, "api_key": key, "api_base": url or own_url}
