"""Files that are as large as an upload can be, and full of words, not pictures."""

import json
import random
from collections.abc import Iterator
from email.message import EmailMessage
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from tests.formats.test_office import members_of, office_file

FILE_BYTES = 25 * 1024**2


def big_files() -> Iterator[tuple[str, bytes]]:
    chance = random.Random(1)
    # These pack to a little over half their size.
    lines = [chance.randbytes(100).hex() for _ in range(FILE_BYTES // 123)]
    half = lines[: len(lines) * 55 // 100]
    yield "CSV of short lines", b"1,2\n" * (FILE_BYTES // 4)
    rows = "".join(
        f'<row r="{number}">{"".join(f"<c><v>{chance.random():.9f}</v></c>" for _ in range(10))}</row>'
        for number in range(7, 360_000)
    )
    yield "workbook", _with(office_file("costs.xlsx"), "xl/worksheets/sheet1.xml", "</sheetData>", rows)
    paragraphs = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in lines)
    yield "Word file", _with(office_file("order.docx"), "word/document.xml", "<w:sectPr", paragraphs)
    paragraphs = "".join(f"<a:p><a:r><a:t>{line}</a:t></a:r></a:p>" for line in lines)
    yield "deck", _with(office_file("talk.pptx"), "ppt/slides/slide1.xml", "</p:txBody>", paragraphs)
    paragraphs = "".join(f"<text:p>{line}</text:p>" for line in lines)
    yield "OpenDocument text", _with(office_file("order.odt"), "content.xml", "</office:text>", paragraphs)
    yield "RTF file", ("{\\rtf1 " + "\\par\n".join(half) + "}").encode()
    message = EmailMessage()
    message["From"] = "a@example.com"
    message.set_content("".join(f"<p>{line}</p>\n" for line in half), "html", cte="8bit")
    yield "email", message.as_bytes()
    cells = [{"cell_type": "code", "source": line} for line in lines[: len(lines) // 2]]
    yield "notebook", json.dumps({"cells": cells, "nbformat": 4}).encode()
    code = {f"src/{start}.py": "\n".join(lines[start : start + 40]) for start in range(0, len(lines), 40)}
    yield "zip of code", _zipped({name: text.encode() for name, text in code.items()})


def _with(document: bytes, part: str, before: str, xml: str) -> bytes:
    members = members_of(document)
    return _zipped(members | {part: members[part].replace(before.encode(), (xml + before).encode(), 1)})


def _zipped(members: dict[str, bytes]) -> bytes:
    output = BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()
