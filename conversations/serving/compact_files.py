"""Serves our own scripts and styles without their comments and indents, and a stylesheet with its imports."""

import gzip
import hashlib
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

_TYPES = {".css": "text/css", ".js": "text/javascript"}
_IMPORT = re.compile(r'^@import url\("([^"]+)"\);$', re.MULTILINE)
# Only from the start of a line, where neither can be inside a string. No template literal may span lines.
_STYLE_PADDING = re.compile(r"^\s*(?:/\*(?:[^*]|\*(?!/))*\*/\s*)*", re.MULTILINE)
_SCRIPT_PADDING = re.compile(r"^ *(?://.*)?", re.MULTILINE)


@dataclass(frozen=True)
class _Body:
    plain: bytes
    compressed: bytes
    etag: str


def compact_text(file: Path) -> str:
    """A script keeps its line numbers. An imported sheet's addresses are left as they are."""
    text = file.read_text("utf-8")
    if file.name.endswith(".min.js"):
        return text
    if file.suffix == ".js":
        return _SCRIPT_PADDING.sub("", text)
    return _IMPORT.sub(lambda found: compact_text(file.parent / found[1]), _STYLE_PADDING.sub("", text))


@cache
def _body_of(file: Path) -> _Body:
    plain = compact_text(file).encode()
    return _Body(plain, gzip.compress(plain), f'W/"{hashlib.sha256(plain).hexdigest()[:10]}"')


def with_compact_files(application: ASGIApp, folder: Path, url: str, max_age: int) -> ASGIApp:
    # Every chat loads htmx, so it too is compressed once, and hard.
    own = (*folder.glob("css/*.css"), *folder.glob("js/**/*.js"), *folder.glob("vendor/htmx-*/*.min.js"))
    files = {url + file.relative_to(folder).as_posix(): file for file in own}
    # It needs a header of its own, and holds a page.
    del files[f"{url}js/service-worker.js"]

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        file = files.get(scope["path"]) if scope["method"] in ("GET", "HEAD") else None
        answer = _response(file, Headers(scope=scope), max_age) if file else application
        await answer(scope, receive, send)

    return call


def _response(file: Path, asked: Headers, max_age: int) -> Response:
    body = _body_of(file)
    headers = {
        "ETag": body.etag,
        "Cache-Control": f"max-age={max_age}, public",
        "Vary": "Accept-Encoding",
        "X-Content-Type-Options": "nosniff",
    }
    if file.name == "mermaid-worker.js":
        # A worker has its own policy, and not its page's.
        headers["Content-Security-Policy"] = "default-src 'none'; script-src 'self'"
    if asked.get("If-None-Match") == body.etag:
        return Response(status_code=304, headers=headers)
    if "gzip" not in asked.get("Accept-Encoding", ""):
        return Response(body.plain, headers=headers, media_type=_TYPES[file.suffix])
    headers["Content-Encoding"] = "gzip"
    return Response(body.compressed, headers=headers, media_type=_TYPES[file.suffix])
