"""What anydoc would drop is first written into the document as text. Without this, 10² is read as 102."""

import re
from typing import Literal

from conversations.formats.facts import NEEDS_PASSWORD, TOO_LARGE, Fault

# Noncharacters stand in for the tags and brackets, which would be escaped as text.
SPANS = {
    "superscript": "\ufdd0\ufdd1",
    "subscript": "\ufdd2\ufdd3",
    "hidden": "\ufdd4\ufdd5",
}
_BRACKETS = "\ufdd6\ufdd7"
_SPELT = str.maketrans(
    dict(
        zip(
            "".join([*SPANS.values(), _BRACKETS]),
            ["<sup>", "</sup>", "<sub>", "</sub>", "[Hidden: ", "]", "[", "]"],
            strict=True,
        )
    )
)
# An editor splits a run wherever it was changed.
_SEAM = re.compile("|".join(closing + opening for opening, closing in map(tuple, SPANS.values())))

Format = Literal["doc", "docx", "odt", "pptx", "odp", "rtf", "epub"]


def marked(text: str, span: str) -> str:
    return text.join(SPANS[span]) if span in SPANS and text.strip() else text


def label(text: str) -> str:
    return text.join(_BRACKETS)


def comment(author: str | None, text: str) -> str:
    return label(f"Comment by {author}: {text}" if author else f"Comment: {text}")


def tick_box(is_ticked: bool) -> str:
    return "☒" if is_ticked else "☐"


def slide_label(number: int, is_hidden: bool) -> str:
    return f"Slide {number}, hidden" if is_hidden else f"Slide {number}"


def spelt_out(text: str) -> str:
    return _SEAM.sub("", text).translate(_SPELT)


def as_markdown(data: bytes, kind: Format) -> str:
    import anydoc

    try:
        # Its other kind of OCR would send the file to a hosted service.
        return spelt_out(anydoc.to_markdown_bytes(data, kind, ocr="reject"))
    except anydoc.EncryptedError:
        raise Fault(NEEDS_PASSWORD) from None
    except anydoc.ResourceLimitError:
        raise Fault(TOO_LARGE) from None
