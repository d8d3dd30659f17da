"""What differs between providers' HTTP APIs."""

import base64
import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from aiohttp import web

from tests.fake_provider.exchange import ChatRequest, Reply

Json = dict[str, Any]


class Refusal(Exception):
    def __init__(
        self, status: int, message: str, code: str | None = None, retry_after: float | str | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        self.code = code
        self.retry_after = retry_after


class Dialect(ABC):
    name: str
    keep_alive = ": OPENROUTER PROCESSING\n\n"

    def __init__(self) -> None:
        self.issued: dict[str, str] = {}
        """Each signature given out, and the text that it signs."""

    def sign(self, text: str = "") -> str:
        # The last bytes come out as + and /, which no call id may hold.
        signature = base64.b64encode(secrets.token_bytes(33) + b"\xfb\xff").decode()
        self.issued[signature] = text
        return signature

    @abstractmethod
    def check_key(self, http: web.Request, key: str) -> None: ...

    @abstractmethod
    def read(self, request: ChatRequest) -> None:
        """Fills in, from the body, the fields that are the same in every dialect."""

    @abstractmethod
    def check(self, request: ChatRequest) -> None:
        """Raises `Refusal` for what the real provider refuses."""

    @abstractmethod
    def error(self, refusal: Refusal) -> Json: ...

    def error_headers(self, refusal: Refusal) -> dict[str, str]:
        return {} if refusal.retry_after is None else {"Retry-After": str(refusal.retry_after)}

    @abstractmethod
    def listing(self, models: Sequence[str], query: Mapping[str, str]) -> Json:
        """Where the dialect has pages, each holds one model, so that a client has to follow them."""

    def whole(self, request: ChatRequest, reply: Reply) -> Json | None:
        """The answer, if the request was not for a stream."""
        return None

    def opening(self, request: ChatRequest, reply: Reply) -> str:
        return ""

    @abstractmethod
    def chunks(self, request: ChatRequest, reply: Reply) -> Iterable[str]:
        """The events for each of the reply's chunks and calls."""

    @abstractmethod
    def closing(self, request: ChatRequest, reply: Reply) -> str: ...

    @abstractmethod
    def error_event(self, message: str, status: int = 500) -> str: ...


def event(data: Json, name: str = "") -> str:
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


def blocks_of(content: str | list[Json] | None) -> list[Json]:
    """A plain string is one block."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def text_of(content: str | list[Json] | None) -> str:
    return "\n\n".join(block["text"] for block in blocks_of(content) if "text" in block)
