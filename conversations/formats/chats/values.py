"""Takes values out of JSON that may have any shape. What has the wrong type counts as missing."""

import hashlib
import json
import math
import re
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from pydantic import ValidationError

from conversations.core.options import Options
from conversations.core.requests import Sampling
from conversations.core.text import make_storable
from conversations.formats.chats.json_text import storable_escapes

Json = dict[str, Any]

# As seconds this is the year 5138, and as milliseconds 1973.
_LEAST_MILLISECONDS = 10**11
# A UUID, or the long run of letters and digits in other random ids.
_RANDOM = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-z]{24}", re.IGNORECASE)


def as_dict(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def dicts_in(value: object) -> list[Json]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def as_text(*values: object) -> str:
    """The first of them that is a string with something in it."""
    for value in values:
        if isinstance(value, str) and value:
            return value
    return ""


def as_id(*values: object) -> str:
    for value in values:
        if isinstance(value, str | int) and value != "":
            return str(value)
    return ""


def is_unique(given_id: str) -> bool:
    """Whether an id can be trusted not to recur in unrelated files."""
    return bool(_RANDOM.search(given_id))


def finite(number: str | Decimal) -> float | None:
    """JSON cannot hold infinity or NaN, so neither can the database nor an export."""
    return float(number) if math.isfinite(float(number)) else None


def as_seconds(value: object) -> float | None:
    with suppress(ValueError, OverflowError):
        if isinstance(value, str | int | float) and 0 <= float(value) < 10**7:
            return float(value)
    return None


def as_time(value: object) -> datetime | None:
    """From ISO 8601, or from seconds or milliseconds since 1970. A time without a zone is in UTC."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, str):
            time = datetime.fromisoformat(value)
            time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        elif isinstance(value, int | float):
            time = datetime.fromtimestamp(value if value < _LEAST_MILLISECONDS else value / 1000, UTC)
        else:
            return None
        # Zero stands for "unknown", and the calendar's far end overflows in some time zones.
        if 1970 < time.year < 3000:
            return time
    return None


def as_options(settings: Json) -> Options:
    """Those of another app's settings that Coppice has too, where they are in its range."""
    kept = {}
    for name in Sampling.model_fields:
        if settings.get(name) is not None:
            with suppress(ValidationError):
                kept[name] = getattr(Options.model_validate({name: settings[name]}), name)
    return Options(**kept)


def as_written(value: object) -> str:
    """A string as it is, and anything else as JSON."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def parse_inner(text: str) -> object:
    """JSON that was inside a string or an attached file. None if it is not JSON."""
    try:
        storable = storable_escapes(make_storable(text).encode())
        return json.loads(storable, strict=False, parse_float=finite, parse_constant=finite)
    except (ValueError, RecursionError):
        return None


def digest(*values: object) -> str:
    """An id for what has none, whatever its spacing, escapes and order of keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]
