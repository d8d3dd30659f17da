"""The kinds of connection, and where each one's API lives."""

from dataclasses import dataclass

from conversations.providers.protocol import Endpoint

STARTER_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CUSTOM_SERVER_KINDS = ("compatible", "ollama")
"""They speak OpenAI's dialect, but may serve anything under a well-known name, at any price."""


@dataclass(frozen=True)
class Kind:
    name: str
    label: str
    default_base_url: str = ""
    needs_url: bool = False
    needs_key: bool = False
    suggested_model: str = ""
    version_path: str = ""
    """The end of the API's address, which a base URL may leave out."""


KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        Kind("openai", "OpenAI", "https://api.openai.com/v1", needs_key=True, suggested_model="gpt-6.2-sol"),
        Kind(
            "anthropic",
            "Anthropic",
            "https://api.anthropic.com",
            needs_key=True,
            suggested_model="claude-sonnet-5-5",
            version_path="/v1",
        ),
        Kind(
            "gemini",
            "Google Gemini",
            "https://generativelanguage.googleapis.com",
            needs_key=True,
            suggested_model="gemini-flash-latest",
            version_path="/v1beta",
        ),
        Kind("openrouter", "OpenRouter", "https://openrouter.ai/api/v1", needs_key=True),
        Kind("ollama", "Ollama", "http://localhost:11434", version_path="/v1"),
        Kind("compatible", "OpenAI-compatible server", needs_url=True),
        Kind("litellm", "Another LiteLLM provider"),
        Kind("local", "Built-in model"),
    )
}


def is_starter(model: str) -> bool:
    """By the end of its repo id, or of its folder's path."""
    return model.rpartition("/")[2] == STARTER_MODEL.rpartition("/")[2]


def api_url(endpoint: Endpoint) -> str:
    """The address that `/models` hangs from. Empty if neither the connection nor its kind has one."""
    kind = KINDS[endpoint.kind]
    base_url = (endpoint.base_url.strip() or kind.default_base_url).rstrip("/")
    if kind.name == "ollama":
        base_url = base_url.removesuffix("/api")
    return base_url.removesuffix(kind.version_path) + kind.version_path


def server_root(endpoint: Endpoint) -> str:
    """What a server's own routes hang from, such as Ollama's `/api/chat`."""
    return api_url(endpoint).removesuffix("/v1")
