"""What anydoc would drop is first written into the document as text. Without this, 10² is read as 102."""

import re
from typing import Any, Literal

from conversations.formats.facts import NEEDS_PASSWORD, TOO_LARGE, Fault

# Noncharacters stand in for the tags and brackets, which would be escaped as text.
SPANS = {
    "superscript": "\ufdd0\ufdd1",
    "subscript": "\ufdd2\ufdd3",
    "hidden": "\ufdd4\ufdd5",
}
_BRACKETS = "\ufdd6\ufdd7"
# Markdown has no way to indent a line, so anydoc trims it, which changes what Python or YAML means.
SPACE, TAB = "\ufdd8\ufdd9"
_SPELT = str.maketrans(
    dict(
        zip(
            "".join([*SPANS.values(), _BRACKETS, SPACE, TAB]),
            ["<sup>", "</sup>", "<sub>", "</sub>", "[Hidden: ", "]", "[", "]", " ", "\t"],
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


def keep_indents(root: Any) -> None:
    """For Word's and PowerPoint's paragraphs, whose runs have the same names."""
    for paragraph in root.iter("{*}p"):
        own, is_line_start = paragraph.tag.removesuffix("p"), True
        if not any(map(str.strip, paragraph.itertext())):
            continue
        for each in list(paragraph.iter(own + "t", own + "tab", own + "br")):
            if each.tag == own + "br":
                is_line_start = True
            elif is_line_start and each.getparent().tag == own + "r":
                text = "\t" if each.tag == own + "tab" else each.text or ""
                rest = text.lstrip(" \t")
                indent = text.removesuffix(rest).replace(" ", SPACE).replace("\t", TAB)
                each.tag, each.text, is_line_start = own + "t", indent + rest, not rest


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
