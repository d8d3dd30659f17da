"""Reads text, code and CSV."""

from conversations.formats.facts import FileFacts, unreadable, with_text

UNSUPPORTED = unreadable("This is not a supported kind of file.")
# Not Central European, Baltic or Thai: offered those, chardet reads many a Western table's £10 as Ł10.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "koi8-r", "iso8859-9"),
    *("cp932", "euc-jp", "iso-2022-jp", "gb18030", "big5", "cp949"),
)


def decode(data: bytes) -> tuple[str, str] | None:
    """The text and its encoding. None if it is not text."""
    import chardet

    # It would count a coloured log's escapes as signs of a binary file.
    sample = data.replace(b"\x1b[", b" [")
    found = chardet.detect(
        sample, max_bytes=len(data) + 1, prefer_superset=True, include_encodings=_ENCODINGS
    )
    encoding = found["encoding"]
    return (data.decode(encoding, "replace"), encoding) if encoding else None


def read_text(data: bytes) -> FileFacts:
    decoded = decode(data)
    return as_plain_text(*decoded) if decoded else UNSUPPORTED


def as_plain_text(text: str, encoding: str) -> FileFacts:
    is_certain = text.isascii() or encoding.lower().startswith("utf")
    name = "Western text" if encoding == "Windows-1252" else encoding
    guessed = f"This file is not UTF-8, so it was read as {name}. If it looks wrong, save it as UTF-8."
    return with_text("text", "text/plain", text, notice="" if is_certain else guessed)
