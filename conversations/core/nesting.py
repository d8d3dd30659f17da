"""How deep JSON from outside may go, and how what is deeper, and already stored, is still written."""

import json
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import BaseModel

MOST_LEVELS = 100
"""Of objects and arrays, in a part's provider data or a tool's schema."""

MOST_IMPORTED_LEVELS = 998
"""Release 0.1.0 had no limit, and its exports must come in whole. SQLite takes 1,000, and a turn adds two."""


def is_deeper_than(most: int, value: object) -> bool:
    level: list[Any] = [value]
    for _ in range(most + 1):
        level = [each for each in level if isinstance(each, dict | list)]
        if not level:
            return False
        level = [member for each in level for member in (each.values() if isinstance(each, dict) else each)]
    return True


def make_room_for_stored_json() -> None:
    """Python spends a frame or two on each level, so with its usual 1,000 a deep turn could not be read."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + 2 * MOST_IMPORTED_LEVELS))


def json_of(model: "BaseModel") -> str:
    # The child that reads each uploaded file needs this module, and Pydantic would double its time.
    from pydantic_core import PydanticSerializationError, to_jsonable_python

    try:
        return model.model_dump_json()
    except PydanticSerializationError:
        # Pydantic's own writer is faster, but gives up at 255 levels.
        return json.dumps(model.model_dump(), default=to_jsonable_python, ensure_ascii=False)
