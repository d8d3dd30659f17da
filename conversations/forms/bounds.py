"""Bounds on the lists and the JSON in a request, and short words for what is wrong with one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from pydantic import GetCoreSchemaHandler
from pydantic_core.core_schema import CoreSchema, no_info_before_validator_function

from conversations.core.errors import TooLarge

# These two leave room above their settings, whose refusals say what to change.
MOST_MODELS = max(100, settings.MAX_RUNNING_REPLIES)
MOST_PARTS = max(1000, 2 * settings.MAX_FILES)
MOST_TOOLS = MOST_TURNS_NAMED = 1000
MOST_JSON_VALUES = 100_000


@dataclass(frozen=True)
class AtMost:
    """Annotates a list. Its length is checked first, and then its items, up to the first bad one."""

    count: int

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        # `max_length` is for the OpenAPI file: pydantic applies it only as it goes through the items.
        items: Any = {**handler(source), "max_length": self.count, "fail_fast": True}
        return no_info_before_validator_function(self._check, items)

    def _check(self, given: object) -> object:
        if isinstance(given, list) and len(given) > self.count:
            raise ValueError(f"It can have at most {self.count:,} items")
        return given


def check_value_count(text: str, most: int = MOST_JSON_VALUES) -> None:
    """Counts without parsing. A parser holds the GIL, so not even a thread would keep it from the others."""
    if len(text) <= most:
        return
    # Each value brings at most two strings, its key and itself.
    pieces = text.replace("\\\\", "").replace('\\"', "").split('"', 4 * most + 1)
    outside_strings = "".join(pieces[::2])
    if len(pieces) > 4 * most + 1 or sum(map(outside_strings.count, ",[{")) > most:
        raise TooLarge(f"This request has more than {most:,} JSON values. Send it in parts.")


def cause_of(problem: Mapping[str, Any]) -> str:
    """One of pydantic's errors."""
    return str(problem["msg"]).removeprefix("Value error, ")
