"""The choices that a call in OpenAI's dialect needs, whichever reader makes it."""

from typing import Any

from conversations.core.requests import ModelRequest
from conversations.providers.capabilities import is_openai_reasoner
from conversations.providers.catalogue import listed_facts
from conversations.providers.protocol import Endpoint
from conversations.providers.quirks import Quirk, quirks_of
from conversations.providers.tool_schemas import function_of


def parameters_of(endpoint: Endpoint, request: ModelRequest) -> dict[str, Any]:
    """All but the model and the messages."""
    quirks = quirks_of(endpoint, request.model_id)
    parameters = dict(request.settings)
    is_reasoner = endpoint.kind == "openai" and is_openai_reasoner(request.model_id)
    if "max_tokens" in parameters and (is_reasoner or Quirk.MAX_COMPLETION_TOKENS in quirks):
        parameters["max_completion_tokens"] = parameters.pop("max_tokens")
    if request.tools:
        parameters["tools"] = [function_of(tool) for tool in request.tools]
    counting = {} if Quirk.NO_STREAM_OPTIONS in quirks else {"stream_options": {"include_usage": True}}
    return parameters | {"stream": True} | counting


def must_use_responses(endpoint: Endpoint, request: ModelRequest) -> bool:
    """Only LiteLLM speaks that API. It also knows which models need it just for tools."""
    if endpoint.kind == "openai" and listed_facts("openai", request.model_id).get("mode") == "responses":
        return True
    began_there = any("reasoning_items" in message for message in request.messages)
    return began_there or Quirk.RESPONSES_API in quirks_of(endpoint, request.model_id)
