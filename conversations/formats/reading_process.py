"""Parses a file in a child process, where a bad one can take neither the server's memory nor its GIL."""

import json
import os
import subprocess
import threading

from conversations.core.child_python import import_path, module_command
from conversations.formats.facts import FileFacts, unreadable

MAX_SECONDS = 30
MAX_MEMORY_BYTES = 2**30

_INHERITED_VARIABLES = ("PATH", "HOME", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME")
# Twenty files dropped at once must not each take their full allowance.
_slots = threading.BoundedSemaphore(2)


def read_in_child(reader: str, data: bytes) -> FileFacts:
    limits = (str(MAX_SECONDS), str(MAX_MEMORY_BYTES))
    inherited = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
    try:
        with _slots:
            child = subprocess.run(
                module_command("conversations.formats.reading_worker", reader, *limits),
                input=data,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=inherited | import_path(),
                timeout=MAX_SECONDS,
                check=True,
            )
    except subprocess.TimeoutExpired:
        return unreadable(f"This file took more than {MAX_SECONDS} seconds to read.")
    except subprocess.CalledProcessError:
        return unreadable("This file is damaged, or too large or complex to read.")
    return FileFacts(**json.loads(child.stdout))
