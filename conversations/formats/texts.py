"""Tells an email or a notebook from any other text."""

import re

from conversations.formats.facts import FileFacts
from conversations.formats.plain_text import UNSUPPORTED, as_plain_text, decode

_HEADERS = re.compile(r"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
# From and To alone could be a memo, which is better left as it is.
_EMAIL_HEADERS = [
    re.compile(rf"^(?:{names}):", re.I | re.M)
    for names in ("from|to|subject", "mime-version|message-id|received|content-type")
]
_NOTEBOOK = re.compile(r'\s*\{\s*"(?:cells|metadata|nbformat\w*)"\s*:')


def has_structure(text: str) -> bool:
    return _is_email(text) or _may_be_notebook(text)


def read_any_text(data: bytes) -> FileFacts:
    from conversations.formats.emails import read_email
    from conversations.formats.notebooks import read_notebook

    if not (decoded := decode(data)):
        return UNSUPPORTED
    text, encoding = decoded
    if _is_email(text):
        # Each part names its own charset, unless an editor has saved the whole in another.
        return read_email(text.encode() if encoding.lower().startswith("utf") else data)
    return (read_notebook(text) if _may_be_notebook(text) else None) or as_plain_text(text, encoding)


def _is_email(text: str) -> bool:
    headers = _HEADERS.match("\n".join(text[:64_000].splitlines()))
    return headers is not None and all(pattern.search(headers[0]) for pattern in _EMAIL_HEADERS)


def _may_be_notebook(text: str) -> bool:
    return _NOTEBOOK.match(text) is not None and '"cell_type"' in text
