import pytest
from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from conversations.formats.files import examine
from tests.formats.samples import saved

NAMESPACES = (
    f'{nsdecls("w", "m", "wp", "a")} xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"'
)
UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def text_of(document, *paragraphs):
    for paragraph in paragraphs:
        document.element.body.insert(-1, parse_xml(f"<w:p {NAMESPACES}>{paragraph}</w:p>"))
    facts = examine(saved(document.save))
    assert (facts.kind, facts.notice) == ("document", "")
    return facts.text


BOX = f"<w:txbxContent><w:p>{run('In a box')}</w:p></w:txbxContent>"
OLD_BOX = f"<w:pict><v:shape><v:textbox>{BOX}</v:textbox></v:shape></w:pict>"
NEW_BOX = (
    '<mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wp:anchor><a:graphic><a:graphicData>'
    f"<wps:wsp><wps:txbx>{BOX}</wps:txbx></wps:wsp></a:graphicData></a:graphic></wp:anchor></w:drawing>"
    f"</mc:Choice><mc:Fallback>{OLD_BOX}</mc:Fallback></mc:AlternateContent>"
)
SQUARE = f"<m:sSup><m:e>{math('x')}</m:e><m:sup>{math('2')}</m:sup></m:sSup>"
FRACTION = f"<m:oMath><m:f><m:num>{SQUARE}</m:num><m:den>{math('3')}</m:den></m:f></m:oMath>"
CASES = {
    "10<sup>2</sup> m": run("10") + run("2", UP) + run(" m"),
    "10<sup>-12</sup>": run("10") + run("-", UP) + run("12", UP),
    "H<sub>2</sub>O": run("H") + run("2", DOWN) + run("O"),
    r"Solve $\frac{x^{2}}{3}$": run("Solve ") + FRACTION,
    "Old\n\nIn a box": f"{run('Old')}<w:r>{OLD_BOX}</w:r>",
    "New\n\nIn a box": f"{run('New')}<w:r>{NEW_BOX}</w:r>",
    "1-5": "<w:r><w:t>1</w:t><w:noBreakHyphen/><w:t>5</w:t></w:r>",
    "5\ufffdg": '<w:r><w:t>5</w:t><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t></w:r>',
    "Ada": f"<w:sdt><w:sdtContent>{run('Ada')}</w:sdtContent></w:sdt>",
    "Pay twenty": f"{run('Pay ')}<w:del>{run('ten')}</w:del><w:ins>{run('twenty')}</w:ins>",
}


@pytest.mark.parametrize("text", CASES)
def test_a_paragraph_keeps_its_meaning(text):
    assert text_of(Document(), CASES[text]) == text


def test_a_superscript_may_come_from_a_style():
    document = Document()
    document.styles.add_style("Power", WD_STYLE_TYPE.CHARACTER).font.superscript = True
    assert text_of(document, run("10") + run("2", '<w:rStyle w:val="Power"/>')) == "10<sup>2</sup>"


def test_a_list_keeps_its_numbers_across_a_break():
    document = Document()
    for text, style in [("Pay", "List Number"), ("Then", None), ("Deliver", "List Number")]:
        document.add_paragraph(text, style)
    assert text_of(document) == "1. Pay\n\nThen\n\n2. Deliver"


def test_a_footnote_is_kept():
    document = Document()
    note = f'<w:footnote w:id="2"><w:p>{run("In m")}{run("3", UP)}</w:p></w:footnote>'
    xml = f"<w:footnotes {NAMESPACES}>{note}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, xml, document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    reference = f'<w:r><w:rPr>{UP}</w:rPr><w:footnoteReference w:id="2"/></w:r>'
    assert text_of(document, run("Volume") + reference) == "Volume[^1]\n\n[^1]: In m<sup>3</sup>"


def test_code_keeps_its_indents():
    document = Document()
    for lines in ("def f():\n    if a:", "\t\treturn  1"):
        document.add_paragraph(lines)
    lines = examine(saved(document.save)).text.splitlines()
    assert [line[: line.index(word)] for word in ("if", "return") for line in lines if word in line] == [
        "    ",
        "\t\t",
    ]
