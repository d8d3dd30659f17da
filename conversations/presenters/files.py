import re

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from conversations.core.errors import NotFound
from conversations.core.metadata.stripping import NOT_SEPARABLE, without_metadata
from conversations.core.parts import File
from conversations.queries.files import StoredFiles

_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")


def file_response(request: HttpRequest, file: File) -> HttpResponse:
    return _response(request, file, StoredFiles().data(file))


def shared_file_response(request: HttpRequest, file: File) -> HttpResponse:
    """For anyone but its owner and reviewers: of a photo, only the picture."""
    data = without_metadata(file, StoredFiles().data(file))
    if data is None:
        raise NotFound(f"This file is not shared: {NOT_SEPARABLE}.")
    return _response(request, file, data)


def _response(request: HttpRequest, file: File, data: bytes) -> HttpResponse:
    """Anything that a browser might run, such as HTML, SVG or PDF, is only ever a download."""
    plays = file.kind in ("audio", "video")
    in_place = plays or file.is_picture
    # The browser's player fetches the file again, which it cannot do without an origin. Scripts stay off.
    sandbox = "sandbox allow-same-origin" if plays else "sandbox"
    headers = {
        "Accept-Ranges": "bytes",
        "Content-Disposition": content_disposition_header(not in_place, file.name) or "attachment",
        "Content-Security-Policy": f"{sandbox}; default-src 'none'; img-src 'self'; media-src 'self'",
        "Content-Type": file.media_type if in_place else "application/octet-stream",
        "Cross-Origin-Resource-Policy": "same-origin",
    }
    wanted = _wanted_bytes(request.headers.get("Range", ""), len(data))
    if not wanted:
        return HttpResponse(data, headers=headers)
    headers["Content-Range"] = f"bytes {wanted[0]}-{wanted[-1]}/{len(data)}"
    return HttpResponse(data[wanted.start : wanted.stop], status=206, headers=headers)


def _wanted_bytes(header: str, size: int) -> range:
    """A player cannot seek without ranges. An odd one comes out empty, and is ignored."""
    match = _RANGE.fullmatch(header)
    if not match or not any(match.groups()):
        return range(0)
    first, last = match.groups()
    if not first:
        return range(max(0, size - int(last)), size)
    return range(int(first), min(int(last) + 1, size) if last else size)
