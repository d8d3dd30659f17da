"""Keeps the files of one running reply."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress

from django.db import connection

from conversations.actions.replies import running
from conversations.actions.replies.made_files import attach_made_file
from conversations.core.errors import CoppiceError
from conversations.core.new_files import NewFile
from conversations.core.parts import File, Part, files_of
from conversations.db.connections import OUTAGE, in_database
from conversations.models import Turn

logger = logging.getLogger(__name__)


class FileKeeper:
    def __init__(self, reply: Turn, checkpointing: asyncio.Lock) -> None:
        self._reply, self._checkpointing = reply, checkpointing
        self._kept = files_of(reply.parts)
        self._one_at_a_time = asyncio.Lock()

    async def keep(self, files: Sequence[NewFile]) -> tuple[list[File], list[str]]:
        """Those that were stored, and why any others were not."""
        problems: dict[str, None] = {}
        async with self._one_at_a_time:
            start = len(self._kept)
            for file in files:
                try:
                    # Reading a file can take seconds, for which the database's few threads cannot be spared.
                    self._kept.append(await asyncio.to_thread(self._attach, file))
                except CoppiceError as error:
                    problems[str(error)] = None
                except (OSError, *OUTAGE) as error:
                    logger.warning("A reply's file was not stored", extra={"error": error})
                    problems["The server could not store it."] = None
            return self._kept[start:], list(problems)

    async def save(self, parts: Callable[[], list[Part]]) -> None:
        """A file is served only once its stored turn names it. After an outage, the next checkpoint does."""
        async with self._checkpointing:
            with suppress(*OUTAGE):
                await in_database(running.save_checkpoints, {self._reply.id: parts()})

    def _attach(self, file: NewFile) -> File:
        try:
            return attach_made_file(self._reply, file, self._kept)
        finally:
            connection.close()
