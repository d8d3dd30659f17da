"""Small rules on users' text."""

import math
import re
from typing import Any

# PostgreSQL refuses NUL, and half of a surrogate pair cannot be written as UTF-8.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def is_storable(text: str) -> bool:
    return not _UNSTORABLE.search(text)


def is_storable_json(value: object) -> bool:
    """Python reads NaN and Infinity as JSON, but no database does."""
    pending = [value]
    while pending:
        match pending.pop():
            case str(text) if not is_storable(text):
                return False
            case float(number) if not math.isfinite(number):
                return False
            case dict(members):
                pending += [*members, *members.values()]
            case list(items):
                pending += items
    return True


def make_storable(text: str) -> str:
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def make_storable_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {make_storable(key): make_storable_json(member) for key, member in value.items()}
    if isinstance(value, list):
        return [make_storable_json(item) for item in value]
    return make_storable(value) if isinstance(value, str) else value


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}{language if re.fullmatch(r'[A-Za-z0-9+#-]+', language) else ''}\n{code}\n{fence}"


def as_quotation(passage: str) -> str:
    """How a side question opens."""
    return "".join(f"> {line}\n" for line in passage.splitlines()) + "\n"
