"""What an .xlsx holds beside its values: hidden rows, comments, superscripts and formulas with no result."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from conversations.formats.office.marks import marked, spelt_out
from conversations.formats.office.package import Package, attribute

_BOOK = "xl/workbook.xml"
_ON = ("1", "true")
_LAST_COLUMN = 16_384
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_UNIT = re.compile(r'[%£€¥₹]|\$(?!-)|" ?[^\W\d]')


@dataclass
class Details:
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    formats: dict[int, str] = field(default_factory=dict)
    """By column, the first number format that has a unit, such as a percentage or a currency."""
    cells: dict[tuple[int, int], str] = field(default_factory=dict)
    """What to write in place of a value, by row and column."""
    comments: list[str] = field(default_factory=list)

    def heading(self, column: int) -> str:
        shown_as = f" (shown as {self.formats[column]})" if column in self.formats else ""
        return _column_letters(column) + " (hidden)" * (column in self.hidden_columns) + shown_as


class ExcelDetails:
    def __init__(self, package: Package) -> None:
        self.has_uncalculated = False
        self._package = package
        parts = package.linked(_BOOK, "worksheet")
        sheets = package.xml(_BOOK).iter("{*}sheet")
        self._parts = {sheet.get("name"): parts.get(attribute(sheet, "id") or "", "") for sheet in sheets}
        self._formats = _formats_with_units(package.xml("xl/styles.xml"))
        # XlsxWriter, and so pandas, saves every result as 0 and asks Excel to work them out.
        calculation = package.xml(_BOOK).find("{*}calcPr")
        self._has_dummies = calculation is not None and calculation.get("fullCalcOnLoad") in _ON
        strings = enumerate(self._elements("xl/sharedStrings.xml", "si"))
        self._scripted = {str(index): text for index, each in strings if (text := _with_scripts(each))}

    def of(self, sheet: str, last_row: int | None) -> Details:
        details, number, part = Details(), 0, self._parts[sheet]
        for element in self._elements(part, "col", "row"):
            is_hidden = element.get("hidden") in _ON
            if element.tag.endswith("col"):
                last = min(int(element.get("max")), _LAST_COLUMN) if is_hidden else 0
                details.hidden_columns.update(range(int(element.get("min")), last + 1))
                continue
            number = int(element.get("r", number + 1))
            if last_row and number > last_row:
                break
            if is_hidden:
                details.hidden_rows.add(number)
            column = 0
            for cell in element.iterchildren("{*}c"):
                column = _column_of(cell.get("r", "")) or column + 1
                if cell.get("s") in self._formats and cell.get("t", "n") == "n" and len(cell):
                    details.formats.setdefault(column, self._formats[cell.get("s")])
                if text := self._replacement(cell):
                    details.cells[number, column] = text
        for name in self._package.linked(part, "comments").values():
            for each in self._package.xml(name).iter("{*}comment"):
                details.comments.append(f"[Comment on {each.get('ref')}: {' '.join(_plain(each).split())}]")
        return details

    def _replacement(self, cell: Any) -> str:
        kind = cell.get("t")
        if kind == "s":
            return self._scripted.get(cell.findtext("{*}v"), "") if self._scripted else ""
        if kind == "inlineStr":
            return _with_scripts(cell)
        if (formula := cell.findtext("{*}f")) is None:
            return ""
        result = cell.findtext("{*}v")
        is_dummy = self._has_dummies and result == "0"
        if (result and not is_dummy) or (kind == "str" and result == ""):
            return ""
        self.has_uncalculated = True
        return f"={formula or '(filled from another cell)'}"

    def _elements(self, part: str, *names: str) -> Iterator[Any]:
        """A sheet can be too large to hold."""
        from lxml import etree

        if part in self._package.names:
            with self._package.archive.open(part) as content:
                tags = [f"{{*}}{name}" for name in names]
                for _, element in etree.iterparse(content, tag=tags, resolve_entities=False):
                    yield element
                    element.getparent().remove(element)


def _formats_with_units(styles: Any) -> dict[str, str]:
    """By the number of a cell's style."""
    own = {each.get("numFmtId"): each.get("formatCode") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = _BUILT_IN_FORMATS | own
    used = (codes.get(each.get("numFmtId"), "") for each in styles.iterfind("{*}cellXfs/{*}xf"))
    # The first section is for positive numbers. Quotes, backslashes and padding would only be noise.
    return {
        str(index): re.sub(r'[_*].|["\\]', "", code.partition(";")[0])
        for index, code in enumerate(used)
        if _UNIT.search(code)
    }


def _column_letters(column: int) -> str:
    higher, letter = divmod(column - 1, 26)
    return (_column_letters(higher) if higher else "") + chr(ord("A") + letter)


def _column_of(address: str) -> int:
    return reduce(lambda column, letter: column * 26 + ord(letter) - 64, address.rstrip("0123456789"), 0)


def _plain(element: Any) -> str:
    return "".join(text.text or "" for text in element.iter("{*}t"))


def _with_scripts(string: Any) -> str:
    """Empty if it has none."""
    if not len(string) or next(string.iter("{*}vertAlign"), None) is None:
        return ""
    runs = ((_plain(run), run.find("{*}rPr/{*}vertAlign")) for run in string.iter("{*}r"))
    return spelt_out("".join(marked(text, "" if up is None else up.get("val")) for text, up in runs))
