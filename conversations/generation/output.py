"""What a reply has produced so far."""

from collections.abc import Callable, Sequence

from conversations.core.assembly import PartsBuilder
from conversations.core.events import PartEvent, PartGrew, Preparing, ToolCalled, WasReasoning
from conversations.core.parts import Part
from conversations.core.text import make_storable
from conversations.core.transcript import Transcript, pieces_of


class Output:
    """Keeps it both as parts, to store, and as a transcript, to announce."""

    def __init__(self, earlier: Sequence[Part] = (), on_change: Callable[[], None] = lambda: None) -> None:
        self.transcript = Transcript()
        self.preparing: Preparing | None = None
        self.is_recast = False
        """Text that readers may have had is now reasoning, and they have not been told."""
        self._builder = PartsBuilder(earlier)
        self._on_change = on_change
        self._transcribe(earlier)

    @property
    def parts(self) -> list[Part]:
        return self._builder.parts

    def add(self, event: Preparing | PartEvent | WasReasoning | ToolCalled) -> None:
        if isinstance(event, Preparing):
            self.preparing = event
        elif isinstance(event, WasReasoning):
            self._builder.recast_as_reasoning()
            self.transcript.recast_as_reasoning()
            self.is_recast = True
        else:
            self.preparing = None
            self._builder.add(event)
        if isinstance(event, PartGrew):
            self.transcript.append(event.type, make_storable(event.text))
        elif isinstance(event, ToolCalled):
            self._transcribe(self.parts[-1:])
        self._on_change()

    def append(self, part: Part) -> None:
        self._builder.append(part)
        self._transcribe([part])
        self._on_change()

    def _transcribe(self, parts: Sequence[Part]) -> None:
        for part_type, text in pieces_of(parts):
            if text:
                self.transcript.append(part_type, text)
