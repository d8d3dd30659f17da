"""Reads an email's headers and words, and names its attachments."""

from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import Any

from conversations.formats.facts import FileFacts, document, left_out
from conversations.formats.html_text import shown_text
from conversations.formats.plain_text import decode

_HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")


def read_email(data: bytes) -> FileFacts:
    attachments: list[str] = []
    # An editor may have left spaces after the headers, or an old Mac's line ends.
    data = b"\n".join(line.rstrip() for line in data.splitlines())
    text = _words(message_from_bytes(data, policy=policy.default), attachments)
    return document("message/rfc822", text, left_out(attachments, "attachments"))


def _words(message: EmailMessage, attachments: list[str]) -> str:
    headers = "\n".join(f"{name}: {value}" for name in _HEADERS for value in message.get_all(name, []))
    return "\n\n".join(filter(None, [headers, *_pieces(message, attachments)]))


def _pieces(part: Any, attachments: list[str]) -> Iterator[str]:
    media_type = part.get_content_type()
    if media_type == "message/rfc822":
        yield f"[Forwarded message]\n{_words(part.get_content(), attachments)}"
    elif media_type == "multipart/alternative":
        yield from _pieces(_fullest(list(part.iter_parts())), attachments)
    elif part.is_multipart():
        for inner in part.get_payload():
            yield from _pieces(inner, attachments)
    elif media_type in ("text/plain", "text/html") and not part.is_attachment():
        yield (shown_text(_text_of(part)) if media_type == "text/html" else _text_of(part)).strip()
    else:
        attachments.append(part.get_filename() or media_type)
        yield f"[Attachment, left out: {attachments[-1]}]"


def _fullest(alternatives: list[Any]) -> Any:
    """The plain one often says only "see the HTML", and Apple Mail keeps attachments inside the HTML one."""
    readable = (each for each in reversed(alternatives) if each.get_content_type() != "text/calendar")
    return next(readable, alternatives[0])


def _text_of(part: Any) -> str:
    if part.get_content_charset():
        return str(part.get_content())
    text, _ = decode(part.get_payload(decode=True)) or ("[This part is not text.]", "")
    return text
