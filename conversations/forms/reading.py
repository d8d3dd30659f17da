"""Turns a posted form or a query string into one of the values in this package."""

from typing import Any, TypeVar

from django.http import QueryDict
from pydantic import BaseModel, ValidationError

from conversations.core.errors import Invalid
from conversations.core.options import Options
from conversations.forms.bounds import cause_of

Fields = TypeVar("Fields", bound=BaseModel)


def read(fields: type[Fields], given: QueryDict) -> Fields:
    values: dict[str, Any] = {**given.dict(), "without_files": given.getlist("without_files")}
    values |= {name: ",".join(given.getlist(name)) for name in ("turns", "quoted")}
    if "overflow" in given:
        values["options"] = {name: given[name] for name in Options.model_fields if given.get(name)}
        values["options"]["tools"] = given.getlist("tools")
    try:
        return fields.model_validate(values)
    except ValidationError as error:
        problem: Any = error.errors()[0]
        name = next(step for step in reversed(problem["loc"]) if isinstance(step, str))
        raise Invalid(f"The field “{name}” is not valid. {cause_of(problem)}.") from None
