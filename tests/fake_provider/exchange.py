"""What the fake provider was asked, and what it is told to answer."""

import base64
import json
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

Chunk = tuple[Literal["text", "reasoning"], str]


@dataclass(eq=False)
class ChatRequest:
    dialect: str
    model: str
    path: str
    body: dict[str, Any]
    headers: Mapping[str, str] = field(repr=False)
    """Names match in any case."""
    messages: list[tuple[str, str]] = field(default_factory=list)
    """(role, text), with the roles system, user and assistant in every dialect.

    Calls and results are not among them, nor is a message that holds nothing else.
    """
    tools: list[str] = field(default_factory=list)
    """The names offered."""
    tool_results: list[str] = field(default_factory=list)
    media: list[str] = field(default_factory=list)
    """The media type of each file that was sent as it is."""
    temperature: float | None = None
    max_tokens: int | None = None
    refused: str | None = None
    """Why a real provider would not accept it. A scripted error is not a refusal."""
    closed_early: threading.Event = field(default_factory=threading.Event, repr=False)

    @property
    def last_user_text(self) -> str:
        return next((text for role, text in reversed(self.messages) if role == "user"), "")

    @property
    def input_tokens(self) -> int:
        """One for each word."""
        texts = [text for _, text in self.messages] + self.tool_results
        return sum(len(text.split()) for text in texts)


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Mapping[str, Any] | str = ""
    """A string goes out as it is. Gemini cannot send a broken one, and reports a malformed call."""
    id: str | None = None

    @property
    def json(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)

    @property
    def fragments(self) -> list[str]:
        middle = len(self.json) // 2
        return [self.json[:middle], self.json[middle:]]


@dataclass(eq=False)
class Reply:
    text: str | Sequence[str] = ""
    """A string goes out a word at a time; a list goes out as it is."""
    _: KW_ONLY
    reasoning: str | Sequence[str] = ""
    redacted_reasoning: bool = False
    """Only Anthropic's dialect has it."""
    calls: Sequence[Call] = ()
    """Each is one chunk, after those of the text."""
    citations: Sequence[str] = ()
    """URLs that "[1]" and so on stand for, as Perplexity lists them. Only OpenAI's dialect has them."""
    annotations: Sequence[tuple[str, str]] = ()
    """The (url, title) of each source of the text, in the dialect's own form."""
    images: Sequence[bytes] = ()
    """PNGs that follow the text, as OpenRouter and Gemini send them. Each is one chunk."""
    delay: float = 0
    """Seconds between chunks."""
    finish: Literal["stop", "length", "content_filter"] = "stop"
    reason: str | None = None
    """A finish reason in the provider's own words, to send in place of that."""
    keeps_alive: float = 0
    """Seconds for which it sends only the dialect's keep-alives, before the first chunk."""
    rewrite: Callable[[str], str] = str
    """Changes the events of each write, as a proxy or an unusual server might."""
    body: str | None = None
    """The whole body, in place of the dialect's. It is JSON if it starts with a brace, and else events."""
    usage: Mapping[str, Any] = field(default_factory=dict)
    """Further fields for the usage, in OpenAI's dialect."""
    event_status: int = 500
    """The HTTP status that an error event stands for."""
    status: int | None = None
    """An HTTP error to answer with, in place of a stream."""
    message: str = "The provider had a problem."
    """The text of the HTTP error or of the error event."""
    code: str | None = None
    """The error's `code`, which only OpenAI's dialect has."""
    retry_after: float | str | None = None
    """The wait that the HTTP error asks for: Gemini's RetryInfo, or else a Retry-After header."""
    redirect_to: str | None = None
    """The root URL of another server, to which a 307 sends the request on."""
    ending: Literal["cut", "clean_cut", "error_event", "login_page", "hang_up"] | None = None
    """`cut` drops the connection; `clean_cut` ends the body properly, but with no finish reason.

    `hang_up` drops it before the headers.
    """
    pause_after: int | None = None
    """Waits for `resume` after this many chunks, counting those of reasoning, which come first."""
    pause_before_headers: bool = False
    reports_usage: bool = True
    cached_tokens: int = 0
    """How many of the input tokens were read from the cache."""
    cache_write_tokens: int = 0
    """How many were written to it, which Gemini does not report."""
    paused: threading.Event = field(default_factory=threading.Event, repr=False)
    resumed: threading.Event = field(default_factory=threading.Event, repr=False)

    def resume(self) -> None:
        self.resumed.set()

    @property
    def chunks(self) -> list[Chunk]:
        reasoning: list[Chunk] = [("reasoning", piece) for piece in _pieces(self.reasoning)]
        return reasoning + [("text", piece) for piece in _pieces(self.text)]

    @property
    def encoded_images(self) -> list[str]:
        return [base64.b64encode(image).decode() for image in self.images]

    @property
    def output_tokens(self) -> int:
        """One for each chunk."""
        return len(self.chunks) + len(self.calls)


def _pieces(content: str | Sequence[str]) -> list[str]:
    return re.findall(r"\S+\s*|\s+", content) if isinstance(content, str) else list(content)
