"""Reads a workbook as one CSV for each sheet, with its row numbers and column letters."""

import csv
from bisect import bisect
from collections.abc import Iterator
from io import BytesIO, StringIO
from itertools import takewhile
from typing import Any
from zipfile import ZipFile

from conversations.formats.facts import (
    MAX_TEXT_CHARACTERS,
    NEEDS_PASSWORD,
    Fault,
    FileFacts,
    document,
    left_out,
)
from conversations.formats.office.package import Package, words_in
from conversations.formats.office.sheet_details import Details, ExcelDetails

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_UNCALCULATED = "Some formulas were saved without their results, so the formulas are given instead."
_ONLY_VALUES = (
    "Any comments, charts, pictures and number formats were left out. "
    "Hidden rows and superscripts are not marked, as they would be in an .xlsx."
)


def read_sheets(archive: ZipFile, data: bytes) -> FileFacts:
    package = Package(archive)
    if "xl/workbook.xml" not in package.names:
        is_excel = "mimetype" not in package.names
        return read_values(data, "vnd.ms-excel" if is_excel else "vnd.oasis.opendocument.spreadsheet")
    excel = ExcelDetails(package)
    text, notice = _read(data, excel)
    drawings = (package.xml(name) for name in package.names if name.startswith("xl/drawings/drawing"))
    boxes = "Its text boxes were left out." if any(map(words_in, drawings)) else ""
    return document(_XLSX, text, notice, _UNCALCULATED * excel.has_uncalculated, package.notice, boxes)


def read_values(data: bytes, subtype: str) -> FileFacts:
    return document(f"application/{subtype}", *_read(data, None), _ONLY_VALUES)


def _read(data: bytes, excel: ExcelDetails | None) -> tuple[str, str]:
    """The text, and a notice of the sheets that it has no room for."""
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(BytesIO(data))
    except PasswordError:
        raise Fault(NEEDS_PASSWORD) from None
    output, unread = StringIO(), []
    writer = csv.writer(output, lineterminator="\n")
    for sheet in book.sheets_metadata:
        if sheet.typ != SheetTypeEnum.WorkSheet:
            continue
        if output.tell() > MAX_TEXT_CHARACTERS:
            unread.append(sheet.name)
            continue
        output.write(
            f"[Sheet {sheet.name}{'' if sheet.visible == SheetVisibleEnum.Visible else ', hidden'}]\n"
        )
        rows, cut = _values(book.get_sheet_by_name(sheet.name), MAX_TEXT_CHARACTERS - output.tell())
        details = excel.of(sheet.name, cut) if excel else Details()
        writer.writerows(takewhile(lambda _: output.tell() <= MAX_TEXT_CHARACTERS, _table(rows, details)))
        output.write("".join(f"{line}\n" for line in [*details.comments, ""]))
    return output.getvalue(), left_out(unread, "sheets after the cut")


def _values(sheet: Any, room: int) -> tuple[dict[int, dict[int, str]], int | None]:
    """By row and column, from 1. It stops once they are sure to overfill the room, and says at which row."""
    rows = {}
    first_column = sheet.start[1] + 1 if sheet.start else 1
    for number, row in enumerate(sheet.iter_rows(preserve_errors=True) if sheet.start else [], start=1):
        if cells := {column: _written(each) for column, each in enumerate(row, first_column) if each != ""}:
            rows[number] = cells
            room -= sum(map(len, cells.values())) + len(cells) + 2
        if room < 0:
            return rows, number
    return rows, None


def _written(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()
        case float():
            # As many digits as a spreadsheet shows, so that 0.1 + 0.2 is 0.3.
            return f"{value:.15g}"
    return str(value)


def _table(rows: dict[int, dict[int, str]], details: Details) -> Iterator[list[str]]:
    for (number, column), text in details.cells.items():
        rows.setdefault(number, {})[column] = text
    columns = sorted({column for cells in rows.values() for column in cells})
    if columns:
        yield ["", *map(details.heading, columns)]
    for number, cells in sorted(rows.items()):
        values = [cells.get(column, "") for column in columns[: bisect(columns, max(cells))]]
        yield [str(number) + " (hidden)" * (number in details.hidden_rows), *values]
