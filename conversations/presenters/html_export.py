"""Conversations as one HTML file that needs nothing else."""

import re
from base64 import b64encode
from collections.abc import Iterable
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from conversations.core.metadata.stripping import NOT_SEPARABLE, without_metadata
from conversations.core.parts import File
from conversations.formats.chats.chat import Chat, FileReader
from conversations.presenters.documents import Document
from conversations.presenters.reading import as_read

_STYLESHEETS = (
    *("colours", "base", "turn", "prose", "paper", "code", "files", "tools", "passages", "setup-mark"),
    "reading",
)
_FONT = re.compile(r"@font-face \{[^}]*\}")


def write(chats: Iterable[Chat], files: FileReader, out: BinaryIO, *, replies_only: bool = False) -> None:
    rest = (Document.of(chat, replies_only=replies_only) for chat in chats)
    first = list(islice(rest, 2))
    styles = "".join(Path(str(finders.find(f"css/{name}.css"))).read_text("utf-8") for name in _STYLESHEETS)
    # It can fetch no font.
    styles = _FONT.sub("", styles)
    title = first[0].title if len(first) == 1 else "Conversations"
    out.write(render_to_string("reading/export_start.html", {"title": title, "styles": styles}).encode())
    address_of = partial(_data_address, files)
    for document in chain(first, rest):
        out.write(render_to_string("reading/_export.html", as_read(document, address_of)).encode())
    out.write(b"</body>\n</html>\n")


def _data_address(files: FileReader, file: File) -> str:
    """Anything but a picture is only ever a download. The page is for passing on, so photos are stripped."""
    data = without_metadata(file, files.data(file))
    if data is None:
        return "data:text/plain," + quote(f"This file was left out: {NOT_SEPARABLE}.")
    media_type = file.media_type if file.is_picture else "application/octet-stream"
    return f"data:{media_type};base64,{b64encode(data).decode()}"
