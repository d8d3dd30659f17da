"""Puts stream events together into a reply's parts."""

import time
from collections.abc import Sequence
from itertools import chain, count

from conversations.core.events import Cited, Drew, PartEvent, PartGrew, ToolCalled
from conversations.core.parts import Part, PartType, Reasoning, Text, ToolCall
from conversations.core.text import make_storable


class PartsBuilder:
    def __init__(self, earlier: Sequence[Part] = ()) -> None:
        self._closed = list(earlier)
        self._open_type: PartType | None = None
        self._open_text: list[str] = []
        self._opened_at = 0.0

    @property
    def parts(self) -> list[Part]:
        return [*self._closed, self._open_part()] if self._open_type else list(self._closed)

    def add(self, event: PartEvent | ToolCalled) -> None:
        if isinstance(event, ToolCalled):
            self.append(self._storable(event.call))
            return
        if isinstance(event, Cited | Drew):
            return
        if event.type != self._open_type:
            self.close()
            self._open_type, self._opened_at = event.type, time.monotonic()
        if isinstance(event, PartGrew):
            self._open_text.append(make_storable(event.text))
        else:
            self.close()
            self._closed[-1] = self._closed[-1].model_copy(update={"provider_data": event.provider_data})

    def recast_as_reasoning(self) -> None:
        self._open_type = "reasoning"

    def append(self, part: Part) -> None:
        self.close()
        self._closed.append(part)

    def close(self) -> None:
        self._closed = self.parts
        self._open_type, self._open_text = None, []

    def _open_part(self) -> Part:
        text = "".join(self._open_text)
        if self._open_type == "text":
            return Text(text=text)
        return Reasoning(text=text, seconds=round(time.monotonic() - self._opened_at, 1))

    def _storable(self, call: ToolCall) -> ToolCall:
        # Some servers give every call the same id, or none.
        given = make_storable(call.id) or "call"
        taken = {part.id for part in self._closed if isinstance(part, ToolCall)}
        candidates = chain([given], (f"{given}_{number}" for number in count(2)))
        changes = {"name": make_storable(call.name), "arguments": make_storable(call.arguments)}
        return call.model_copy(
            update=changes | {"id": next(each for each in candidates if each not in taken)}
        )
