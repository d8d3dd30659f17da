"""The child process: a file comes in on standard input, and its facts go out as JSON."""

import json
import os
import sys
from contextlib import suppress
from dataclasses import asdict

from conversations.formats.facts import Fault, faulty
from conversations.formats.images import read_heic, read_image
from conversations.formats.office.binary import read_binary_office
from conversations.formats.office.rtf import read_rtf
from conversations.formats.pdf import read_pdf
from conversations.formats.texts import read_any_text
from conversations.formats.zips import read_zip

_READERS = {
    "image": (read_image, "image"),
    "heic": (read_heic, "image"),
    "pdf": (read_pdf, "PDF"),
    "zip": (read_zip, "document or archive"),
    "ole": (read_binary_office, "document"),
    "rtf": (read_rtf, "document"),
    "text": (read_any_text, "file"),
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
    _limit_resources(int(seconds), int(memory_bytes))
    read, noun = _READERS[reader]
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


if __name__ == "__main__":
    main(*sys.argv[1:])
