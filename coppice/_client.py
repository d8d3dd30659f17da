"""The way in: one server, as one user."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Self, TypedDict, Unpack
from urllib.parse import urlencode

from coppice._branches import Branches
from coppice._experiments import Experiments
from coppice._history import History, Stored, bound_to, load, path_id, route_of
from coppice._http import Http, Json
from coppice._messages import Message, MessageLike, as_message
from coppice._results import Result
from coppice._setups import Setup
from coppice._stream import Approver, Stream
from coppice._thread import Thread
from coppice._tools import Tool

Input = MessageLike | Iterable[MessageLike]


class Options(TypedDict, total=False):
    """Each holds for one call. What is left out is the branch's."""

    model: str | None
    system_prompt: str | None
    temperature: float | None
    max_tokens: int | None
    reasoning_effort: Literal["low", "medium", "high"] | None
    tools: Sequence[Callable[..., Any] | Tool | str]
    """Your own functions, and the names of the server's tools."""
    setup: Setup | None
    """Unlike the others, it holds for the rest of the branch."""
    temporary: bool
    """A conversation that this call starts is in no list, and is erased within a day."""
    approve: Approver | None
    """Decides on calls to those of the server's tools that need approval. Without it, they are denied."""


class Client(Branches, Experiments):
    """`url` and `token` default to COPPICE_URL and COPPICE_TOKEN. `timeout` is seconds of silence."""

    def __init__(
        self, url: str | None = None, token: str | None = None, *, timeout: float | None = 600
    ) -> None:
        url = (url or os.environ.get("COPPICE_URL", "")).strip()
        token = (token or os.environ.get("COPPICE_TOKEN", "")).strip()
        if not url:
            raise ValueError("Give the server's address as url, or set COPPICE_URL.")
        if not token:
            raise ValueError("Give a token, or set COPPICE_TOKEN. Make one in Settings, under API tokens.")
        self._http = Http(url, token, timeout)

    def generate(
        self, history: Input, prompt: MessageLike | None = None, /, **options: Unpack[Options]
    ) -> Result:
        """Replies to a prompt, to a thread or a list of messages, or to a prompt that follows one."""
        with self.stream(history, prompt, **options) as stream:
            return stream.result()

    def stream(
        self, history: Input, prompt: MessageLike | None = None, /, **options: Unpack[Options]
    ) -> Stream:
        """As `generate`, but it returns as soon as the reply has started."""
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(
                f"There is no option {min(unknown)}. There are {', '.join(Options.__annotations__)}."
            )
        settings: Json = {name: value for name, value in options.items() if name not in ("tools", "approve")}
        tools: dict[str, Tool] = {}
        if "tools" in options:
            tools, named = _read_tools(options["tools"])
            settings |= {"tools": named, "client_tools": list(map(_definition, tools.values()))}
        if isinstance(history, Message | str | Mapping):
            history, prompt = ([], history) if prompt is None else ([history], prompt)
        thread = history if isinstance(history, Thread) else Thread(_without_system(list(history), settings))
        last = None if prompt is None else as_message(prompt)
        known = History(self._http, thread, last)
        events = self._http.events("/threads", known.store(settings))
        return Stream(self._http, known, events, tools, options.get("approve"), adds_a_turn=last is not None)

    def new_thread(
        self,
        *,
        title: str | None = None,
        model: str | None = None,
        system_prompt: str | None = None,
        temporary: bool = False,
    ) -> Thread:
        """An empty thread, bound to a new conversation."""
        body = {"title": title, "model": model, "system_prompt": system_prompt, "temporary": temporary}
        return bound_to(self._http.post("/conversations", body)["id"])

    def open_thread(self, conversation_id: str, *, through: str | None = None) -> Thread:
        """A thread bound to the branch that a conversation opens on, or to the one through a turn."""
        thread = bound_to(path_id(conversation_id))
        load(self._http, thread, through)
        return thread

    def export(self, history: Stored, format: str = "docx", *, replies_only: bool = False) -> bytes:  # noqa: A002
        """The file for the branch that ends at its last stored message."""
        query = urlencode({"format": format, "replies_only": replies_only})
        return self._http.download(route_of(history, f"export?{query}"))

    def models(self) -> list[str]:
        return list(self._http.get("/models")["items"])

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _without_system(messages: list[MessageLike], settings: Json) -> list[MessageLike]:
    """Lists written for other clients open with the system prompt, which is moved to the settings."""
    match messages:
        case [{"role": "system", "content": str(text)}, *rest]:
            if settings.get("system_prompt") is not None:
                raise ValueError("Give a system message or system_prompt, not both.")
            settings["system_prompt"] = text
            return rest
    return messages


def _read_tools(given: Sequence[Callable[..., Any] | Tool | str]) -> tuple[dict[str, Tool], list[str]]:
    """The caller's own, by name, and the names of the server's."""
    if isinstance(given, str | Tool) or callable(given):
        raise TypeError("Give tools as a list.")
    own = [tool if isinstance(tool, Tool) else Tool(tool) for tool in given if not isinstance(tool, str)]
    for name, count in Counter(tool.name for tool in own).items():
        if count > 1:
            raise ValueError(f"Two tools are named {name!r}. Rename one with Tool(function, name=...).")
    return {tool.name: tool for tool in own}, [name for name in given if isinstance(name, str)]


def _definition(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
