from collections.abc import AsyncIterator, Callable
from tempfile import TemporaryFile
from typing import IO

from asgiref.sync import sync_to_async
from django.conf import settings
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

_PIECE_BYTES = 1024 * 1024


def download_of(name: str, write: Callable[[IO[bytes]], object]) -> StreamingHttpResponse:
    """It is written out first, so that a failure is an error and never a short file."""
    file = TemporaryFile(dir=settings.DATA_DIR)  # noqa: SIM115 (the response closes it)
    write(file)
    headers = {
        "Content-Disposition": content_disposition_header(True, name) or "attachment",
        "Content-Length": str(file.tell()),
        "Content-Type": "application/octet-stream",
    }
    return StreamingHttpResponse(_pieces(file), headers=headers)


async def _pieces(file: IO[bytes]) -> AsyncIterator[bytes]:
    """Under ASGI, Django would read a plain file whole before sending any of it."""
    with file:
        file.seek(0)
        while piece := await sync_to_async(file.read, thread_sensitive=False)(_PIECE_BYTES):
            yield piece
