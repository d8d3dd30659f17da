"""Refuses a request's body as soon as it is known to be too large."""

import asyncio
import json
from typing import Any

from daphne.http_protocol import WebRequest
from django.conf import settings
from twisted.web.http import HTTPChannel

# Closing on a client that is still sending would reset the connection before it read the refusal.
_LINGER_SECONDS = 5
_MULTIPART_BYTES = 64 * 1024


class CappedConnection(HTTPChannel):
    """Twisted gives a request its path only once the body is in, so this reads it from the first line."""

    path = b""

    def lineReceived(self, line: bytes) -> None:  # noqa: N802
        earlier = len(self.requests)
        super().lineReceived(line)  # type: ignore[no-untyped-call]
        if len(self.requests) > earlier:
            target = line.partition(b" ")[2].rpartition(b" ")[0]
            self.path = target.partition(b"?")[0]


class CappedRequest(WebRequest):  # type: ignore[misc]
    """Daphne stores a whole body before Django sees it, so Django's own limit would come too late."""

    _received = 0
    _refused = False

    def gotLength(self, length: int | None) -> None:  # noqa: N802
        self._check(length or 0)
        super().gotLength(0 if self._refused else length)

    def handleContentChunk(self, data: bytes) -> None:  # noqa: N802
        self._received += len(data)
        self._check(self._received)
        if not self._refused:
            super().handleContentChunk(data)

    def process(self) -> Any:
        return None if self._refused else super().process()

    def _check(self, size: int) -> None:
        if self.channel.path.rstrip(b"/").endswith(b"/uploads"):
            most = settings.MAX_FILE_BYTES + _MULTIPART_BYTES
            detail = f"A file can be at most {settings.MAX_FILE_BYTES:,} bytes (COPPICE_MAX_FILE_BYTES)."
        else:
            most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
            detail = (
                f"A message can be at most {settings.MAX_MESSAGE_BYTES:,} bytes (COPPICE_MAX_MESSAGE_BYTES)."
            )
        if self._refused or size <= most:
            return
        self._refused = True
        body = json.dumps({"detail": f"This request is too large. {detail}"})
        head = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nConnection: close"
        self.transport.write(f"HTTP/1.1 413 Content Too Large\r\n{head}\r\n\r\n{body}".encode())
        asyncio.get_running_loop().call_later(_LINGER_SECONDS, self.transport.loseConnection)
