"""Finds what would break a program in the change from one OpenAPI file to another. Additions are allowed."""

import math

_UPPER_LIMITS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_LOWER_LIMITS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_RULES = ("pattern", "format", "multipleOf", "uniqueItems")
PREFIX = "/api/v1"


def operations_of(document):
    """By names such as `GET /turns/{turn_id}`."""
    return {
        f"{method.upper()} {path.removeprefix(PREFIX)}": operation
        for path, methods in _without_references(document["paths"], document).items()
        for method, operation in methods.items()
    }


def breaking_changes(old_document, new_document):
    new_operations = {_address(name): each for name, each in operations_of(new_document).items()}
    for name, old in operations_of(old_document).items():
        if (new := new_operations.get(_address(name))) is None:
            yield f"{name} is gone"
            continue
        for place in ("query", "header"):
            yield from _in_a_request(_parameters(old, place), _parameters(new, place), f"{name} {place}")
        old_body, new_body = old.get("requestBody", {}), new.get("requestBody", {})
        if new_body.get("required") and not old_body.get("required"):
            yield f"{name} body is now required"
        yield from _in_content(old_body, new_body, _in_a_request, f"{name} body")
        for status, answer in old["responses"].items():
            if status not in new["responses"]:
                yield f"{name} no longer answers {status}"
            else:
                yield from _in_content(answer, new["responses"][status], _in_an_answer, f"{name} answer")


def _address(name):
    """What a path's parameters are called makes no difference to a program."""
    return tuple("{}" if segment.startswith("{") else segment for segment in name.split("/"))


def _without_references(value, document, within=()):
    if isinstance(value, list):
        return [_without_references(each, document, within) for each in value]
    if not isinstance(value, dict):
        return value
    merged = {
        name: _without_references(each, document, within)
        for name, each in value.items()
        if name not in ("$ref", "allOf")
    }
    for part in value.get("allOf", []):
        merged = _without_references(part, document, within) | merged
    if (reference := value.get("$ref")) and reference not in within:
        named = document["components"]["schemas"][reference.rpartition("/")[2]]
        merged = _without_references(named, document, (*within, reference)) | merged
    return merged


def _parameters(operation, place):
    """As the schema of one object."""
    given = [each for each in operation.get("parameters", []) if each["in"] == place]
    required = [each["name"] for each in given if each.get("required")]
    return {"properties": {each["name"]: each["schema"] for each in given}, "required": required}


def _in_content(old, new, compare, where):
    for media_type, content in old.get("content", {}).items():
        if media_type not in new.get("content", {}):
            yield f"{where} is no longer {media_type}"
        else:
            yield from compare(content["schema"], new["content"][media_type]["schema"], where)


def _in_a_request(old, new, where):
    """All that was accepted must still be, with the same meaning if it is left out."""
    default = old.get("default")
    # That of a whole body only repeats its fields'.
    if default is not None and not isinstance(default, dict) and default != new.get("default"):
        yield f"{where} no longer defaults to {default!r}"
    for was in _alternatives(old):
        fitting = [now for now in _alternatives(new) if _is_within(was, now)]
        changes = [list(_narrowings(was, now, where)) for now in fitting]
        yield from min(changes, key=len, default=[f"{where} no longer takes {was.get('type', 'any type')}"])


def _narrowings(old, new, where):
    stricter = [name for name in _UPPER_LIMITS if new.get(name, math.inf) < old.get(name, math.inf)]
    stricter += [name for name in _LOWER_LIMITS if new.get(name, -math.inf) > old.get(name, -math.inf)]
    stricter += [name for name in _RULES if name in new and new[name] != old.get(name)]
    yield from (f"{where} has a stricter {name}" for name in stricter)
    if _choices(new) and not _choices(old):
        yield f"{where} now takes only {_choices(new)}"
    if new.get("additionalProperties") is False and old.get("additionalProperties", True) is not False:
        yield f"{where} now refuses other fields"
    for name in new.get("required", []):
        if name not in old.get("required", []):
            yield f"{where}.{name} is now required"
    yield from _in_members(old, new, _in_a_request, where)


def _in_an_answer(old, new, where):
    """All that was promised must still come, and in no type that could not come before."""
    for now in _alternatives(new):
        fitting = [was for was in _alternatives(old) if _is_within(now, was)]
        changes = [list(_broken_promises(was, now, where)) for was in fitting]
        yield from min(changes, key=len, default=[f"{where} can now be {now.get('type', 'any type')}"])
    for was in _alternatives(old):
        if was.get("type") != "null" and all(now.get("type") == "null" for now in _alternatives(new)):
            yield f"{where} is now always null"


def _broken_promises(old, new, where):
    if "format" in old and old["format"] != new.get("format"):
        yield f"{where} is no longer a {old['format']}"
    for name in old.get("required", []):
        if name in new.get("properties", {}) and name not in new.get("required", []):
            yield f"{where}.{name} can now be missing"
    yield from _in_members(old, new, _in_an_answer, where)


def _in_members(old, new, compare, where):
    if _choices(new):
        yield from (f"{where} has lost {value!r}" for value in _choices(old) if value not in _choices(new))
    for name, schema in old.get("properties", {}).items():
        if name not in new.get("properties", {}):
            yield f"{where}.{name} is gone"
        else:
            yield from compare(schema, new["properties"][name], f"{where}.{name}")
    for keyword in ("items", "additionalProperties"):
        was, now = (each.get(keyword) if isinstance(each.get(keyword), dict) else {} for each in (old, new))
        if was or now:
            yield from compare(was, now, f"{where}[]")


def _alternatives(schema):
    options = schema.get("anyOf") or schema.get("oneOf")
    return [each for option in options for each in _alternatives(option)] if options else [schema]


def _is_within(inner, outer):
    types = inner.get("type"), outer.get("type")
    return types[1] in (None, types[0]) or types == ("integer", "number")


def _choices(schema):
    return [schema["const"]] if "const" in schema else schema.get("enum", [])
