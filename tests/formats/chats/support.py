"""Runs the readers without a database."""

import hashlib
import io
import json
import tempfile
import zipfile
from collections import defaultdict
from pathlib import Path

from conversations.core.errors import Invalid
from conversations.core.parts import File, text_of
from conversations.formats.chats.chat import Found, Skipped
from conversations.formats.chats.reading import Input, read_chats

PNG = b"\x89PNG, and then some pixels"


class Files:
    """Both a `FileKeeper` and a `FileReader`."""

    def __init__(self):
        self.stored = {}

    def keep(self, name, data):
        if not data:
            raise Invalid("It is empty.")
        sha256 = hashlib.sha256(data).hexdigest()
        self.stored[sha256] = data
        signatures = {
            b"\x89PNG": ("image", "image/png"),
            b"%PDF": ("pdf", "application/pdf"),
            b"RIFF": ("audio", "audio/wav"),
            b"\0\1\2\3": ("other", "application/octet-stream"),
        }
        kind, media_type = signatures.get(data[:4], ("text", "text/plain"))
        return File(sha256=sha256, name=name, kind=kind, media_type=media_type, size=len(data))

    def data(self, file):
        return self.stored[file.sha256]

    def text(self, file):
        return self.data(file).decode(errors="replace") if file.kind == "text" else ""


class Reading:
    def __init__(self, inputs, most_bytes=10**9, most_turns=10**5):
        self.files, self.progress = Files(), []
        outcomes = list(
            read_chats(
                inputs,
                self.files,
                most_bytes=most_bytes,
                most_turns=most_turns,
                on_progress=self.progress.append,
            )
        )
        self.found = [each for each in outcomes if isinstance(each, Found)]
        self.skipped = [each for each in outcomes if isinstance(each, Skipped)]
        self.chats = [each.chat for each in self.found]

    @property
    def chat(self):
        """The only one, read without a complaint."""
        assert self.skipped == []
        [chat] = self.chats
        return chat


def encoded(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def lines(*records):
    return b"".join(encoded(record) + b"\n" for record in records)


def zipped(contents):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, encoded(content))
    return out.getvalue()


def read_files(contents, **options):
    with tempfile.TemporaryDirectory() as folder:
        inputs = [Input(name, Path(folder, str(number))) for number, name in enumerate(contents)]
        for given in inputs:
            given.path.write_bytes(encoded(contents[given.name]))
        return Reading(inputs, **options)


def read(content, **options):
    return read_files({"chats.json": content}, **options)


def outline(chat):
    """The text of each turn, indented by its depth, with a star on the selected leaf."""
    children = defaultdict(list)
    for turn in reversed(chat.turns):
        children[turn.parent].append(turn)
    shown, waiting = [], [(0, turn) for turn in children[None]]
    while waiting:
        depth, turn = waiting.pop()
        shown.append(" " * depth + text_of(turn.parts) + "*" * (turn.id == chat.selected))
        waiting += [(depth + 1, child) for child in children[turn.id]]
    return shown
