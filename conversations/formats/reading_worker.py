"""The child process: a file comes in on standard input, and its facts go out as JSON."""

import gc
import json
import os
import sys
from contextlib import suppress
from dataclasses import asdict
from pkgutil import resolve_name

from conversations.formats.facts import Fault, faulty

# By name, since importing them all takes longer than reading most files.
_READERS = {
    "image": ("images:read_image", "image"),
    "heic": ("images:read_heic", "image"),
    "pdf": ("pdf:read_pdf", "PDF"),
    "zip": ("zips:read_zip", "document or archive"),
    "ole": ("office.binary:read_binary_office", "document"),
    "rtf": ("office.rtf:read_rtf", "document"),
    "text": ("texts:read_any_text", "file"),
}


def _limit_resources(seconds: int, memory_bytes: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    os.nice(10)
    # The parent keeps the time. The CPU limit ends a child whose parent has died.
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds + 5, resource.RLIMIT_AS: memory_bytes}
    for which, limit in limits.items():
        # macOS may refuse the memory limit, and any system refuses to raise a lower one.
        with suppress(ValueError, OSError):
            resource.setrlimit(which, (limit, limit))


def main(reader: str, seconds: str, memory_bytes: str) -> None:
    name, noun = _READERS[reader]
    read = resolve_name(f"conversations.formats.{name}")
    _limit_resources(int(seconds), int(memory_bytes))
    try:
        facts = read(sys.stdin.buffer.read())
    except Fault as fault:
        facts = faulty(str(fault))
    except MemoryError:
        facts = faulty(f"This {noun} needs too much memory to read.")
    except ImportError as error:
        facts = faulty(f"The server could not load {error.name}, which reads such files.")
    except Exception:
        # Parsers raise almost anything for bad content.
        facts = faulty(f"This {noun} is damaged.")
    json.dump(asdict(facts), sys.stdout)
    # Or Python would search all that was imported for garbage, on its way out.
    gc.freeze()


if __name__ == "__main__":
    main(*sys.argv[1:])
