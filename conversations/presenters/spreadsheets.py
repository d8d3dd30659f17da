"""CSV in which text stays text when a spreadsheet opens it."""

import csv
import json
from codecs import BOM_UTF8, getwriter
from collections.abc import Iterable, Sequence
from typing import IO

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")  # noqa: RUF001 (Excel reads the wide forms too)


def write_table(header: Sequence[str], lines: Iterable[Iterable[object]], out: IO[bytes]) -> None:
    # Without the mark, Excel reads it in the machine's own code page.
    out.write(BOM_UTF8)
    writer = csv.writer(getwriter("utf-8")(out), quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    writer.writerows(map(_as_text, line) for line in lines)


def _as_text(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    is_risky = isinstance(value, str) and (
        value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
    )
    return f"'{value}" if is_risky else value
