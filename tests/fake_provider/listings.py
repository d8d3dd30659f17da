"""Listings that say more than ids, each in its server's own shape."""

import json
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import RawTestServer

from tests.fake_provider.server import FakeProvider


class WithoutListing(FakeProvider):
    async def _list(self, http):
        raise web.HTTPNotFound


@asynccontextmanager
async def listing_server(routes):
    """Answers a path with its JSON, or with what its function makes of the posted model. Gives its URL."""

    async def answer(http):
        found = routes.get(http.path)
        if callable(found):
            found = found(json.loads(await http.text())["model"])
        return web.json_response(
            {"error": "not found"} if found is None else found, status=200 if found else 404
        )

    async with RawTestServer(answer) as server:
        yield str(server.make_url("/"))


def ollama(**shown):
    return {
        "/api/tags": {"models": [{"name": f"{name}:latest"} for name in shown]},
        "/api/show": lambda name: shown[name.removesuffix(":latest")],
    }


def ollama_model(*abilities, parameters='stop                           "<|im_end|>"'):
    details = {"general.architecture": "llama", "llama.context_length": 8192, "clip.context_length": 77}
    return {"parameters": parameters, "model_info": details, "capabilities": list(abilities)}


def openai(*entries):
    return {"/v1/models": {"object": "list", "data": list(entries)}}


OPENROUTER = {
    "id": "openai/gpt-5",
    "name": "OpenAI: GPT-5",
    "context_length": 400_000,
    "architecture": {"input_modalities": ["text", "image", "file"], "output_modalities": ["text"]},
    "pricing": {
        "prompt": "0.00000125",
        "completion": "0.00001",
        "input_cache_read": "0.000000125",
        "overrides": [
            {"min_prompt_tokens": 200_000, "prompt": "0.0000025"},
            {"utc_start": 1630, "prompt": "0"},
        ],
    },
    "top_provider": {"context_length": 400_000, "max_completion_tokens": 128_000},
    "supported_parameters": ["max_tokens", "reasoning", "tools"],
}
VLLM = {"id": "qwen", "owned_by": "vllm", "max_model_len": 32_768}
GROQ = {
    "id": "llama",
    "owned_by": "Meta",
    "active": True,
    "context_window": 131_072,
    "max_completion_tokens": 8192,
}
MISTRAL = {
    "id": "small-latest",
    "name": "small-2506",
    "aliases": ["small-2506"],
    "max_context_length": 131_072,
    "capabilities": {"completion_chat": True, "function_calling": True, "vision": True, "reasoning": False},
}
ANTHROPIC = {
    "type": "model",
    "id": "claude-next",
    "display_name": "Claude Next",
    "max_input_tokens": 1_000_000,
    "max_tokens": 64_000,
    "capabilities": {
        "image_input": {"supported": True},
        "thinking": {"supported": True, "types": {"adaptive": {"supported": True}}},
    },
}
GEMINI = {
    "/v1beta/models": {
        "models": [
            {
                "name": "models/gemini-next",
                "displayName": "Gemini Next",
                "inputTokenLimit": 1_048_576,
                "outputTokenLimit": 65_536,
                "supportedGenerationMethods": ["generateContent", "countTokens"],
                "thinking": True,
            },
            {"name": "models/aqa", "supportedGenerationMethods": ["generateAnswer"]},
        ]
    }
}
LLAMA_CPP = openai(
    {"id": "model.gguf", "owned_by": "llamacpp", "meta": {"n_ctx": 1024, "n_ctx_train": 8192}}
) | {
    "/props": {
        "default_generation_settings": {"n_ctx": 1024},
        "modalities": {"vision": True, "audio": False},
        "chat_template_caps": {"supports_tools": False},
    }
}
LM_STUDIO = openai(*({"id": name, "owned_by": "organization_owner"} for name in ("gemma", "nomic"))) | {
    "/api/v1/models": {
        "models": [
            {
                "type": "llm",
                "key": "gemma",
                "display_name": "Gemma 4",
                "loaded_instances": [{"id": "gemma", "config": {"context_length": 4096}}],
                "max_context_length": 262_144,
                "capabilities": {
                    "vision": True,
                    "trained_for_tool_use": True,
                    "reasoning": {"allowed_options": ["off", "on"], "default": "on"},
                },
            },
            {"type": "embedding", "key": "nomic", "loaded_instances": [], "max_context_length": 2048},
        ]
    }
}
