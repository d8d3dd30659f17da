"""LibreOffice 7.4 saved these files, but for costs.xlsx (openpyxl) and locked.xlsx (msoffcrypto-tool)."""

import gzip
import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest

from conversations.formats.files import examine
from tests.formats.chats.support import zipped

FOLDER = Path(__file__).parent / "office_files"


def office_file(name):
    path = FOLDER / name
    return path.read_bytes() if path.exists() else gzip.decompress((FOLDER / f"{name}.gz").read_bytes())


def members_of(data):
    with ZipFile(BytesIO(data)) as archive:
        return {each: archive.read(each) for each in archive.namelist()}


def changed(name, part, change):
    members = members_of(office_file(name))
    return zipped(members | {part: change(members.get(part))})


def lines_of(data):
    return [line.lstrip("#>- ") for line in examine(data).text.splitlines() if line]


def test_a_workbook_keeps_its_sheets_and_marks_what_is_hidden():
    facts = examine(office_file("costs.xlsx"))
    assert facts.text == (
        '[Sheet Q1 costs]\n,A,"B (shown as £#,##0.00)",C (shown as 0%),D,E (hidden)\n'
        "1,Item,Cost,Share,When,Secret\n"
        "2,Café,1234.5678,0.256,2024-02-01,in a hidden column\n3 (hidden),in a hidden row,2\n"
        '5,Total,=SUM(B2:B3),TRUE,"two\nlines"\n6,10<sup>2</sup>\n[Comment on A2: Check this]\n\n'
        "[Sheet Hid, hidden]\n,C\n3,on a hidden sheet\n\n[Sheet Empty]"
    )
    assert "formulas were saved without their results" in facts.notice


def test_a_result_that_a_script_saved_as_zero_is_not_believed():
    zeroed = changed(
        "costs.xlsx",
        "xl/worksheets/sheet1.xml",
        lambda xml: re.sub(rb"</f><v ?(/|></v)>", b"</f><v>0</v>", xml),
    )
    assert b"<v>0</v>" in members_of(zeroed)["xl/worksheets/sheet1.xml"]
    assert "5,Total,=SUM(B2:B3)," in examine(zeroed).text


@pytest.mark.parametrize("name", ["costs.xls", "costs.ods"])
def test_other_workbooks_give_every_value(name):
    facts = examine(office_file(name))
    assert facts.text.startswith("[Sheet Q1 costs]\n,A,B,C,D,E\n1,Item,")
    assert "in a hidden column\n3,in a hidden row,2\n5,Total,1236.5678," in facts.text
    assert "[Sheet Hid, hidden]\n,C\n3,on a hidden sheet" in facts.text
    assert "comments" in facts.notice


def test_a_long_sheet_is_cut_and_the_sheets_after_it_are_named():
    cell = f'<c t="inlineStr"><is><t>{"x" * 30_000}</t></is></c>'
    rows = "".join(f'<row r="{number}">{cell}</row>' for number in range(7, 90)).encode()
    longer = changed(
        "costs.xlsx",
        "xl/worksheets/sheet1.xml",
        lambda xml: xml.replace(b"</sheetData>", rows + b"</sheetData>"),
    )
    assert examine(longer).notice.startswith(
        "Only the first 2,000,000 characters of its text were kept. "
        "Left out as sheets after the cut: Hid, Empty."
    )


@pytest.mark.parametrize("name", ["talk.pptx", "talk.odp", "talk.ppt"])
def test_slides_keep_their_numbers_and_notes(name):
    power = "102" if name == "talk.ppt" else "10<sup>2</sup>"
    assert [line for line in lines_of(office_file(name)) if line != "p.png"] == [
        *("[Slide 1]", "Title 1", power, "[Speaker notes] Speak slowly"),
        "[Slide 2]",
        *("[Slide 3, hidden]", "Title 3", power),
        *("[Slide 4]", "Title 4", power),
    ]


def commented_deck():
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/comments"
    link = f'<Relationship Id="c" Type="{kind}" Target="../comments/comment1.xml"/></Relationships>'
    comments = (
        b'<cmLst xmlns="http://schemas.openxmlformats.org/presentationml/2006/main">'
        b'<cm authorId="0" idx="1"><pos x="1" y="1"/><text>Too long?</text></cm></cmLst>'
    )
    links = "ppt/slides/_rels/slide4.xml.rels"
    linked = changed("talk.pptx", links, lambda xml: xml.replace(b"</Relationships>", link.encode()))
    return zipped(members_of(linked) | {"ppt/comments/comment1.xml": comments})


def test_a_comment_follows_its_slide():
    assert lines_of(commented_deck())[-3:] == ["Title 4", "10<sup>2</sup>", "[Comment: Too long?]"]


@pytest.mark.parametrize(
    ("name", "commented", "boxes"),
    [
        ("order.docx", "Agreed[Comment by Editor: Is it?]", "☒Tea ☐Milk"),
        ("order.odt", "[Comment by Editor: Is it?]Agreed", "☒Tea ☐Milk"),
        # LibreOffice writes no ticks into RTF.
        ("order.rtf", "Agreed[Comment: Is it?]", "Tea Milk"),
    ],
)
def test_a_document_keeps_what_is_around_its_text(name, commented, boxes):
    lines = {line.replace(" ]", "]") for line in lines_of(office_file(name))}
    assert lines == {
        *("[Header: Draft]", "Café 10<sup>2</sup>", "Shown [Hidden: unseen]", "Pay twenty"),
        commented,
        boxes,
        *("Size [Chosen: Large]", "[Footer: Private]"),
    }


def test_an_old_word_file_strikes_deleted_words_and_says_what_it_lacks():
    facts = examine(office_file("order.doc"))
    assert "Pay ~~ten~~twenty" in facts.text
    assert "headers, footers, comments, tick boxes" in facts.notice


def test_rtf_keeps_its_code_page_and_ticks():
    box = r"{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres%d\ffdefres1}}}{\fldrslt}}"
    rtf = r"{\rtf1\ansi\ansicpg1251 \'c4\'e0 H\sub 2\nosupersub O " + box % 25 + box % 0 + "}"
    assert examine(rtf.encode()).text == "Да H<sub>2</sub>O ☒☐"


def book(**more):
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf"><manifest>'
        '<item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>'
        '<item id="b" href="b.xhtml" media-type="application/xhtml+xml"/>'
        '</manifest><spine><itemref idref="b"/><itemref idref="a"/></spine></package>'
    )
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>{}</p></body></html>'
    members = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="p.opf"/></container>',
        "p.opf": package,
        "a.xhtml": page.format("The&nbsp;end"),
        "b.xhtml": page.format("10<sup>2</sup> m"),
    }
    return zipped({name: text.encode() for name, text in (members | more).items()})


def test_a_book_is_read_in_its_order():
    assert examine(book()).text.split() == ["10<sup>2</sup>", "m", "The", "end"]


@pytest.mark.parametrize(
    ("cause", "data"),
    [
        ("needs a password", office_file("locked.xlsx")),
        (
            "needs a password",
            changed("order.odt", "META-INF/manifest.xml", lambda _: b"<m><encryption-data/></m>"),
        ),
        ("DRM", book(**{"META-INF/encryption.xml": '<e><CipherReference URI="a.xhtml"/></e>'})),
        ("damaged", changed("talk.pptx", "ppt/slides/slide3.xml", lambda xml: xml[:300])),
        ("damaged", changed("costs.xlsx", "xl/worksheets/sheet1.xml", lambda xml: xml[:900])),
        ("damaged", office_file("order.rtf")[:-200]),
        ("damaged", office_file("costs.xls")[:3000]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_locked_or_damaged_file_says_which(cause, data):
    assert cause in examine(data).fault


def test_code_keeps_its_indents_in_rtf_and_open_document():
    in_rtf = examine(rb"{\rtf1\ansi if a:\par     b\par \tab c\par}").text
    paragraphs = '<t:p>if a:</t:p><t:p><t:s t:c="4"/>b</t:p><t:p><t:tab/>c</t:p>'
    space = "urn:oasis:names:tc:opendocument:xmlns"
    content = (
        f'<o:document-content xmlns:o="{space}:office:1.0" xmlns:t="{space}:text:1.0">'
        f"<o:body><o:text>{paragraphs}</o:text></o:body></o:document-content>"
    )
    with ZipFile(saved := BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        archive.writestr("content.xml", content)
    assert in_rtf.strip() == examine(saved.getvalue()).text.strip() == "if a:\n\n    b\n\n\tc"
