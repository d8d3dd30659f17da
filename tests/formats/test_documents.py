import sys
from io import BytesIO
from zipfile import ZipFile

import pytest
from docx import Document
from pypdf.generic import NameObject, NullObject, read_object

from conversations.formats import reading_process
from conversations.formats.files import FileFacts, examine
from tests.formats.chats.support import zipped
from tests.formats.samples import docx, pdf, pdf_writer, saved


def assert_unreadable(data, cause):
    facts = examine(data)
    assert facts.kind == "other"
    assert cause in facts.notice


def test_a_pdf_is_read_by_page():
    facts = examine(saved(pdf_writer("Café (one)", "", "Three\nlines").write))
    assert (facts.kind, facts.media_type, facts.pages) == ("pdf", "application/pdf", 3)
    assert facts.text == "[Page 1]\nCafé (one)\n\n[Page 3]\nThree\nlines"
    assert "no text on 1 of" in facts.notice


def test_an_ordinary_pdf_has_no_notice():
    assert examine(pdf("Hello")) == FileFacts("pdf", "application/pdf", "[Page 1]\nHello", 1)


def test_a_scan_says_that_it_has_no_text():
    facts = examine(pdf(None))
    assert (facts.kind, facts.text, facts.pages) == ("pdf", "", 1)
    assert "has no text" in facts.notice


def encrypted(text, password, algorithm="AES-128"):
    writer = pdf_writer(text)
    writer.encrypt(password, "owner", algorithm=algorithm)
    return saved(writer.write)


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_a_pdf_is_read_if_it_opens_with_no_password(algorithm):
    notice = "This PDF is encrypted, so models get only its text."
    facts = examine(encrypted("Hello", "", algorithm))
    assert facts == FileFacts("document", "application/pdf", "[Page 1]\nHello", 1, notice)
    assert_unreadable(encrypted("Hello", "secret", algorithm), "needs a password")


def test_an_encrypted_scan_is_only_stored():
    assert_unreadable(encrypted("", ""), "encrypted, and has no text")


def pdf_object(source):
    return read_object(BytesIO(source.encode()), None)


def test_a_broken_form_does_not_cost_the_page():
    writer = pdf_writer("Application")
    writer.add_annotation(0, pdf_object("<< /Subtype /Widget /FT /Ch /T (a) /V (b) /Opt 7 >>"))
    text = examine(saved(writer.write)).text
    assert text == "[Page 1]\nApplication\n[Filled in]\n(The form on this page could not be read.)"


def test_a_filled_form_keeps_its_values():
    writer = pdf_writer("Application", "")
    for field in [
        "/FT /Tx /T (name) /V <FEFF005A006F00EB>",
        "/FT /Tx /T (f1_02) /TU (Town) /V (Leeds)",
        "/FT /Tx /T (blank) /V ()",
        "/FT /Tx /T (unset) /V null /Opt null",
        "/FT /Btn /T (agrees) /V /Yes",
        "/FT /Btn /T (smokes) /V /Off",
        "/FT /Ch /T (speaks) /V [(1) (Welsh)] /Opt [[(1) (French)] (Welsh) (Urdu)]",
        "/FT /Sig /T (signed) /V << /Type /Sig >>",
    ]:
        writer.add_annotation(0, pdf_object(f"<< /Subtype /Widget {field} >>"))
    choice = writer._add_object(pdf_object("<< /FT /Btn /T (size) /V /1 /Opt [(Small) (Large)] >>"))
    for _ in range(2):
        writer.add_annotation(0, pdf_object("<< /Subtype /Widget >>"))[NameObject("/Parent")] = choice
    writer.add_annotation(1, pdf_object("<< /Subtype /FreeText /Contents (Typed on top) >>"))
    writer.pages[1].annotations.append(NullObject())
    assert examine(saved(writer.write)).text == (
        "[Page 1]\nApplication\n[Filled in]\nname: Zoë\nTown: Leeds\nagrees: Yes\nsmokes: Off\n"
        "speaks: French, Welsh\nsize: Large\n\n[Page 2]\n[Filled in]\nTyped on top"
    )


@pytest.mark.parametrize("make", [pdf, docx])
def test_a_cut_file_is_damaged(make):
    data = make("Hello")
    assert_unreadable(data[: len(data) // 2], "damaged")


def test_word_keeps_paragraphs_and_tables_in_order():
    document = Document()
    document.add_heading("Before")
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Wide"
    table.cell(0, 2).text = "Two\nlines"
    for cell, text in zip(table.rows[1].cells, "abc", strict=True):
        cell.text = text
    document.add_paragraph("After")
    facts = examine(saved(document.save))
    assert (facts.kind, facts.notice) == ("document", "")
    assert (
        facts.text
        == "# Before\n\n|  |  |  |\n| --- | --- | --- |\n| Wide |  | Two<br>lines |\n| a | b | c |\n\nAfter"
    )


def test_reading_is_limited_in_time(monkeypatch):
    monkeypatch.setattr(reading_process, "MAX_SECONDS", 0)
    assert_unreadable(pdf("Hello"), "seconds to read")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit")
def test_reading_is_limited_in_memory(monkeypatch):
    monkeypatch.setattr(reading_process, "MAX_MEMORY_BYTES", 128 * 2**20)
    data = docx("Hello")
    assert examine(data).text == "Hello"
    with ZipFile(BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert_unreadable(zipped(members | {"customXml/item9.xml": bytes(128 * 2**20)}), "too much memory")
