"""Reads the files of Office 97 to 2003. A newer one with a password has the same wrapping."""

from io import BytesIO

from conversations.formats.facts import NEEDS_PASSWORD, Fault, FileFacts, document, unreadable
from conversations.formats.office.binary_slides import slides_text
from conversations.formats.office.binary_word import strike_deleted_text
from conversations.formats.office.marks import as_markdown
from conversations.formats.office.sheets import read_values
from conversations.formats.plain_text import UNSUPPORTED

_OF_WORD = (
    "In this old format, any headers, footers, comments, tick boxes and pictures were left out, "
    "and superscripts and hidden text read as plain text. Save it as .docx to keep them."
)
_OF_SLIDES = (
    "In this old format, any comments, charts and pictures were left out, "
    "and superscripts read as plain text. Save it as .pptx to keep them."
)


def read_binary_office(data: bytes) -> FileFacts:
    from olefile import OleFileIO  # type: ignore[import-untyped]

    copy = BytesIO(data)
    with OleFileIO(copy, write_mode=True) as storage:
        if storage.exists("EncryptedPackage") or storage.exists("EncryptedSummary"):
            raise Fault(NEEDS_PASSWORD)
        if storage.exists("WordDocument"):
            strike_deleted_text(storage)
            return document("application/msword", as_markdown(copy.getvalue(), "doc"), _OF_WORD)
        if storage.exists("PowerPoint Document"):
            streams = (storage.openstream(name).read() for name in ("PowerPoint Document", "Current User"))
            return document("application/vnd.ms-powerpoint", slides_text(*streams), _OF_SLIDES)
        if storage.exists("Workbook") or storage.exists("Book"):
            return read_values(data, "vnd.ms-excel")
        if storage.exists("__properties_version1.0"):
            return unreadable("This is an Outlook message, which can be read once it is saved as .eml.")
    return UNSUPPORTED
