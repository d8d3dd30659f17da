"""Parses a file in a child process, where a bad one can take neither the server's memory nor its GIL."""

import json
import threading

from conversations.formats.facts import FileFacts, faulty
from conversations.outside.children import ChildFailed, run_module
from conversations.outside.environments import for_computing

MAX_SECONDS = 30
MAX_MEMORY_BYTES = 2**30
_LARGE_BYTES = 5_000_000

# Twenty files dropped at once must not each take their full allowance. Nor may a photo wait for large ones.
_small_slots, _large_slots = threading.BoundedSemaphore(2), threading.BoundedSemaphore(2)


def read_in_child(reader: str, data: bytes) -> FileFacts:
    command = ["conversations.formats.reading_worker", reader, str(MAX_SECONDS), str(MAX_MEMORY_BYTES)]
    try:
        with _large_slots if len(data) > _LARGE_BYTES else _small_slots:
            facts = run_module(command, for_computing(), given=data, seconds=MAX_SECONDS)
    except TimeoutError:
        return faulty(f"This file took more than {MAX_SECONDS} seconds to read.")
    except ChildFailed:
        return faulty("This file is damaged, or too large or complex to read.")
    return FileFacts(**json.loads(facts))
