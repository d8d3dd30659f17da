"""Finds the words that matter in an error's body, or in a chain of exceptions."""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from conversations.core.text import make_storable

_POLICY_CODE = re.compile(r'"(?:code|type)":\s*"(content_policy_violation|content_filter|invalid_prompt)"')
_STATUS = re.compile(r'"(?:code|status|status_code)":\s*"?([45]\d\d)\b')
_STATUS_OF_NAME = {
    "insufficient_quota": 402,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 529,
}


def policy_block(status: int, body: str) -> str:
    """The provider's reason, if this answer is a safety block."""
    return code[1] if status == 400 and (code := _POLICY_CODE.search(body)) else ""


def error_message(body: str | dict[str, Any]) -> str:
    """The sentence in an error body, in any of the shapes that servers use. A web page has none."""
    try:
        found = json.loads(body) if isinstance(body, str) else body
    except ValueError:
        return "" if str(body).lstrip().startswith("<") else str(body)
    while found and isinstance(found, dict | list):
        if isinstance(found, list):
            found = found[0]
        elif cause := _cause_in(found):
            return cause
        else:
            found = next(filter(None, map(found.get, ("error", "message", "detail", "msg"))), "")
    return found if isinstance(found, str) else ""


def _cause_in(error: dict[str, Any]) -> str:
    """For the errors whose own message does not say it."""
    match error:
        case {"metadata": {"raw": str(raw) | dict(raw)}}:  # OpenRouter, quoting the model's host
            return error_message(raw)
        case {"loc": list(place), "msg": str(problem)}:  # a server that validates with Pydantic
            return f"{'.'.join(map(str, place))}: {problem}"
    return ""


def status_in_event(body: str) -> int:
    """The HTTP status that an error inside a stream stands for, or 0."""
    if stated := _STATUS.search(body):
        return int(stated[1])
    return next((status for name, status in _STATUS_OF_NAME.items() if f'"{name}"' in body), 0)


def brief(text: str) -> str:
    before_traceback = re.split(r"Traceback \(most recent call last\)|Stack backtrace:", text)[0]
    return make_storable(textwrap.shorten(before_traceback[:2000], 300, placeholder="…")).rstrip(".")


def causes_of(error: BaseException) -> Iterator[BaseException]:
    """The error and those that it wraps, outermost first."""
    seen: set[int] = set()
    link: BaseException | None = error
    while isinstance(link, BaseException) and id(link) not in seen:
        seen.add(id(link))
        yield link
        link = getattr(link, "original_exception", None) or link.__cause__ or link.__context__
