"""Puts stream events together into a reply's parts."""

import time
from collections.abc import Sequence
from itertools import chain, count

from conversations.core.citations import MOST_CITATIONS, citation_of
from conversations.core.events import Cited, PartClosed, PartGrew, ToolCalled
from conversations.core.parts import Citation, Part, PartType, Reasoning, Text, ToolCall, ToolResult
from conversations.core.text import make_storable


class PartsBuilder:
    def __init__(self, earlier: Sequence[Part] = ()) -> None:
        self._closed = list(earlier)
        self._open_type: PartType | None = None
        self._open_text: list[str] = []
        self._opened_at = 0.0
        # Those of the present call to the model, and where its parts begin.
        self._citations: dict[tuple[str, int | None], Citation] = {}
        self._call_start = len(self._closed)

    @property
    def parts(self) -> list[Part]:
        parts = [*self._closed, self._open_part()] if self._open_type else list(self._closed)
        return self._with_citations(parts) if self._citations else parts

    def add(self, event: PartGrew | PartClosed | Cited | ToolCalled) -> None:
        if isinstance(event, ToolCalled):
            self.append(self._storable(event.call))
            return
        if isinstance(event, Cited):
            self._cite(event)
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
        if isinstance(part, ToolResult):
            self._closed, self._citations = self.parts, {}
            self._call_start = len(self._closed)

    def close(self) -> None:
        if self._open_type:
            self._closed.append(self._open_part())
        self._open_type, self._open_text = None, []

    def _cite(self, cited: Cited) -> None:
        if new := citation_of(cited):
            known = self._citations.get((new.url, new.number))
            if not known.title if known else len(self._citations) < MOST_CITATIONS:
                self._citations[new.url, new.number] = new

    def _with_citations(self, parts: list[Part]) -> list[Part]:
        """They go with the call's first text, whenever they came."""
        citations = list(self._citations.values())
        for index, part in enumerate(parts[self._call_start :], self._call_start):
            if isinstance(part, Text):
                parts[index] = part.model_copy(update={"citations": citations})
                return parts
        parts.insert(self._call_start, Text(text="", citations=citations))
        return parts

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
