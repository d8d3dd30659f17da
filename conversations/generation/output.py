"""What a reply has produced so far."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from conversations.core.assembly import PartsBuilder
from conversations.core.events import Cited, Drew, PartClosed, PartGrew, Preparing, ToolCalled, WasReasoning
from conversations.core.new_files import NewFile
from conversations.core.parts import Part, ToolResult
from conversations.core.text import make_storable
from conversations.core.transcript import Transcript, pieces_of
from conversations.generation.file_keeper import FileKeeper


class Output:
    """Keeps it both as parts, to store, and as a transcript, to announce."""

    def __init__(
        self,
        earlier: Sequence[Part] = (),
        on_change: Callable[[], None] = lambda: None,
        keeper: FileKeeper | None = None,
    ) -> None:
        """With no keeper, as for a title, files are dropped."""
        self.transcript = Transcript()
        self.preparing: Preparing | None = None
        self.is_recast = False
        """Text that readers may have had is now reasoning, and they have not been told."""
        self.notices: list[str] = []
        """On files that could not be kept."""
        self.unsaved_files = 0
        """Until they are saved, a page that was told of them could not load them."""
        self._keeper = keeper
        self._keeping: list[asyncio.Task[None]] = []
        self._builder = PartsBuilder(earlier)
        self._on_change = on_change
        self._transcribe(earlier)

    @property
    def parts(self) -> list[Part]:
        return self._builder.parts

    def add(self, event: Preparing | PartGrew | PartClosed | Cited | WasReasoning | ToolCalled) -> None:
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

    async def add_picture(self, drew: Drew) -> None:
        if drew.url.startswith("data:"):
            await self._despite_a_stop(self._add_files([NewFile.drawn(drew.url)], None))
        else:
            self.add(Cited(drew.url, "Picture"))

    async def add_result(self, result: ToolResult, files: Sequence[NewFile] = ()) -> None:
        if files:
            await self._despite_a_stop(self._add_files(files, result))
        else:
            self.append(result)

    async def settle(self) -> None:
        """Waits for the files that had arrived when the reply was stopped."""
        await asyncio.gather(*self._keeping, return_exceptions=True)

    async def _despite_a_stop(self, work: Coroutine[Any, Any, None]) -> None:
        self._keeping.append(asyncio.create_task(work))
        await asyncio.shield(self._keeping[-1])

    async def _add_files(self, files: Sequence[NewFile], result: ToolResult | None) -> None:
        if self._keeper is None:
            return
        kept, problems = await self._keeper.keep(files)
        left_out = [f"A {'file' if result else 'picture'} was left out. {problem}" for problem in problems]
        self.notices += left_out
        parts: Sequence[Part] = kept
        if result:
            text = "\n\n".join(filter(None, [result.text, *(f"[{each}]" for each in left_out)]))
            parts = [result.model_copy(update={"text": text, "files": kept or None})]
        self.preparing = None
        self.unsaved_files += 1
        try:
            for part in parts:
                self.append(part)
            await self._keeper.save(lambda: self.parts)
        finally:
            self.unsaved_files -= 1
            self._on_change()

    def _transcribe(self, parts: Sequence[Part]) -> None:
        for part_type, text in pieces_of(parts):
            if text:
                self.transcript.append(part_type, text)
