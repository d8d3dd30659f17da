"""Reads a PDF's text, page by page."""

from io import BytesIO

from conversations.formats.facts import MAX_TEXT_CHARACTERS, FileFacts, faulty, with_text
from conversations.formats.pdf_fields import filled_in


def read_pdf(data: bytes) -> FileFacts:
    from pypdf import PdfReader

    reader = PdfReader(BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        return faulty("This PDF needs a password. Save a copy without one.")
    pages = len(reader.pages)
    if not pages:
        return faulty("This PDF has no pages.")
    sections: list[str] = []
    length = number = 0
    for number, page in enumerate(reader.pages, start=1):
        text = page.extract_text().strip()
        if values := filled_in(page):
            text = "\n".join([text, "[Filled in]", *values]).strip()
        if text:
            sections.append(f"[Page {number}]\n{text}")
            length += len(text)
        if length > MAX_TEXT_CHARACTERS:
            break
    text, notice = "\n\n".join(sections), _notice(pages, number - len(sections))
    if not reader.is_encrypted:
        return with_text("pdf", "application/pdf", text, pages, notice)
    # Providers refuse even one that opens with no password, so it is a document: those only go as text.
    if not text:
        return faulty("This PDF is encrypted, and has no text.")
    notice = f"This PDF is encrypted, so models get only its text. {notice}".strip()
    return with_text("document", "application/pdf", text, pages, notice)


def _notice(pages: int, blank_pages: int) -> str:
    if blank_pages == pages:
        return "This PDF has no text: it may be a scan. Only a model that takes PDFs can read it."
    if blank_pages:
        return f"There is no text on {blank_pages} of this PDF's {pages} pages."
    return ""
