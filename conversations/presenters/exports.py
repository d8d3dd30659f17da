"""The formats that conversations can be exported in, and an export as a download."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import IO, Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.http import StreamingHttpResponse
from django.utils.text import slugify

from conversations.core.errors import Invalid
from conversations.formats.chats import native
from conversations.formats.chats.chat import Chat, FileReader
from conversations.formats.chats.writers import openai as write_openai
from conversations.formats.chats.writers import openwebui as write_openwebui
from conversations.formats.chats.writers import upp as write_upp
from conversations.formats.chats.writers import xs as write_xs
from conversations.http.downloads import download_of
from conversations.outside.pool import in_lane
from conversations.presenters import html_export, markdown_export, word_export
from conversations.presenters.documents import title_of
from conversations.queries.files import StoredFiles

Writer = Callable[[Iterable[Chat], FileReader, Any], None]


@dataclass(frozen=True)
class Format:
    label: str
    extension: str
    write: Callable[..., None]
    is_document: bool = False
    """Its writer also takes `replies_only`."""


def write_native(chats: Iterable[Chat], files: FileReader, out: BinaryIO) -> None:
    # The system's own temporary folder may be in memory.
    native.write(chats, files, out, settings.DATA_DIR)


def _write_xs_zip(chats: Iterable[Chat], files: FileReader, out: IO[bytes]) -> None:
    with ZipFile(out, "w", ZIP_DEFLATED) as archive:
        for name, data in write_xs.pieces(chats, files):
            archive.writestr(name, data)


FORMATS = {
    "coppice": Format("Coppice: everything, to import again", "json", write_native),
    "docx": Format("Word", "docx", word_export.write, is_document=True),
    "html": Format("Web page: one file, to read or print", "html", html_export.write, is_document=True),
    "markdown": Format("Markdown", "md", markdown_export.write, is_document=True),
    "openwebui": Format("Open WebUI", "json", write_openwebui.write),
    "openai": Format("OpenAI messages: a line for each branch", "jsonl", write_openai.write),
    "upp": Format("UPP ThreadJSON: a thread for each branch", "json", write_upp.write),
    "xs": Format("cross.stream", "zip", _write_xs_zip),
}


def at_least_one(chats: Iterable[Chat]) -> Iterator[Chat]:
    with_turns = (chat for chat in chats if chat.turns)
    first = next(with_turns, None)
    if first is None:
        raise Invalid("There is nothing to export: no message has been sent yet.")
    return chain([first], with_turns)


def writer_of(format_name: str, *, replies_only: bool) -> Writer:
    if format_name not in FORMATS:
        raise Invalid(f"There is no such format. Choose from {', '.join(FORMATS)}.")
    chosen = FORMATS[format_name]
    if not replies_only:
        return chosen.write
    if chosen.is_document:
        return partial(chosen.write, replies_only=True)
    documents = ", ".join(name for name, each in FORMATS.items() if each.is_document)
    raise Invalid(f"Only these formats can leave out the prompts: {documents}.")


def download(
    chats: Iterable[Chat], format_name: str, title: str, *, replies_only: bool = False
) -> StreamingHttpResponse:
    write = writer_of(format_name, replies_only=replies_only)
    name = f"{slugify(title, allow_unicode=True)[:60] or 'chat'}.{FORMATS[format_name].extension}"
    with in_lane("exports"):
        return download_of(name, partial(write, at_least_one(chats), StoredFiles()))


def download_one(chat: Chat, format_name: str, *, replies_only: bool) -> StreamingHttpResponse:
    return download([chat], format_name, title_of(chat, replies_only=replies_only), replies_only=replies_only)
