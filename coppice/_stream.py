"""One reply, from its first words to its result."""

import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, suppress
from typing import Self

from coppice._errors import CoppiceError, ReplyFailed, RequestRefused
from coppice._history import History
from coppice._http import Events, Http, Json
from coppice._parts import Part, Text, ToolCall
from coppice._results import Result
from coppice._tools import Tool, run_tool
from coppice._turns import write_result

Approver = Callable[[ToolCall], bool]

_POLL_SECONDS = 0.5


class Stream:
    """Yields pieces of `Text` and `Reasoning`, and each whole `ToolCall` and `ToolResult`.

    Use it in a `with` block, so that leaving early stops the reply.
    """

    def __init__(
        self,
        http: Http,
        history: History,
        events: Events,
        tools: Mapping[str, Tool],
        approve: Approver | None,
        *,
        adds_a_turn: bool,
    ) -> None:
        """With `adds_a_turn`, the turn above the reply is new, and belongs in the result."""
        self._http, self._history, self._tools, self._approve = http, history, tools, approve
        self._events = events
        _, started = next(self._events)
        self._prompt = started["turn"] if adds_a_turn else None
        self._reply: Json = started["replies"][0]
        self._id: str = self._reply["id"]
        history.note_end(self._id)
        self._unseen = _Unseen()
        self._parts = self._follow()
        self._result: Result | None = None

    def __iter__(self) -> Iterator[Part]:
        return self._parts

    def text(self) -> Iterator[str]:
        """Only what the model says. The pieces add up to the result's text."""
        has_spoken = was_interrupted = False
        for part in self:
            if isinstance(part, Text):
                yield f"\n\n{part.text}" if has_spoken and was_interrupted else part.text
                has_spoken = True
            was_interrupted = not isinstance(part, Text)

    def result(self) -> Result:
        """Waits for the end of the reply."""
        for _ in self:
            pass
        return self._checked(self.stop())

    def stop(self) -> Result:
        """Ends the reply now, and keeps what it has said. It does nothing to one that has ended."""
        self._parts.close()
        self._events.close()
        if self._result is None:
            self._reply = self._http.post(f"/turns/{self._id}/stop", {})
        return self._result or self._conclude()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        # A server that has gone must not hide the error that is already on its way.
        with suppress(*([CoppiceError] if error_type else [])):
            self.stop()

    def _follow(self) -> Generator[Part, None, None]:
        while True:
            yield from self._read(self._events)
            if self._reply["status"] != "waiting":
                break
            self._events = self._settle_a_call()
        self._checked(self._conclude())

    def _read(self, events: Events) -> Iterator[Part]:
        self._unseen.start_again()
        with closing(events):
            for name, data in events:
                if name == "done":
                    self._reply = data["replies"][0]
                elif name in ("delta", "part") and (new := self._unseen.within(name, data)):
                    yield from self._history.reader.parts(self._id, [new])

    def _settle_a_call(self) -> Events:
        parts = self._history.reader.parts(self._id, self._reply["parts"])
        calls = {part.id: part for part in parts if isinstance(part, ToolCall)}
        if to_run := self._reply["calls_to_run"]:
            call = calls[to_run[0]]
            return self._answer(
                "tool-results", {"results": [write_result(run_tool(self._tools[call.name], call))]}
            )
        call = calls[self._reply["calls_to_approve"][0]]
        return self._answer(
            "approve" if self._approve and self._approve(call) else "deny", {"call_id": call.id}
        )

    def _answer(self, route: str, body: Json) -> Events:
        try:
            yield from self._http.events(f"/turns/{self._id}/{route}", body)
        except RequestRefused as refusal:
            if refusal.status != 409:
                raise
            # Someone has stopped the reply or settled the call meanwhile, in a browser.
            while (reply := self._http.get(f"/turns/{self._id}"))["status"] == "streaming":
                time.sleep(_POLL_SECONDS)
            for part in reply["parts"]:
                yield "delta" if part["type"] in ("text", "reasoning") else "part", part
            yield "done", {"replies": [reply]}

    def _conclude(self) -> Result:
        if not self._has_failed:
            self._history.accept(self._id)
        self._result = self._history.reader.result(self._prompt, self._reply)
        return self._result

    def _checked(self, result: Result) -> Result:
        if self._has_failed:
            raise ReplyFailed(self._reply["error"], self._reply["error_kind"] or "blocked", result)
        return result

    @property
    def _has_failed(self) -> bool:
        return self._reply["status"] in ("failed", "blocked")


class _Unseen:
    """After each wait for a tool, the server sends the reply again from its start."""

    def __init__(self) -> None:
        self._position = self._furthest = 0

    def start_again(self) -> None:
        self._position = 0

    def within(self, name: str, data: Json) -> Json | None:
        """Positions count each character of text, and each whole part as one."""
        seen = self._furthest - self._position
        self._position += len(data["text"]) if name == "delta" else 1
        if self._position <= self._furthest:
            return None
        self._furthest = self._position
        return data | {"text": data["text"][seen:]} if name == "delta" else data
