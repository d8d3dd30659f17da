"""Makes a release's recorded calls to today's server, and finds where the answers differ."""

import json
import re

from jsonschema import Draft202012Validator

from tests.released.calls import make_call
from tests.released.comparing import differences

_IDS = ("id", "parent", "conversation_id", "token")
_SENTENCES = ("detail", "error", "notices", "description", "preview", "snippet", "highlights")
_FIGURES = ("branch_count", "input_tokens", "output_tokens", "total_tokens", "text_tokens")


def operation_of(call, operations):
    def fits(name):
        return re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", name), f"{call['method']} {call['path']}")

    [name] = filter(fits, operations)
    return name


def replay(http, fake, records, operations):
    """After a call that is refused, those that need the ids which it would have made are left out."""
    ids, never_made = {}, set()
    for record in records:
        name, old = operation_of(record["call"], operations), record["answer"]
        made = dict(_pair_ids(old, old)).keys() - ids.keys()
        if any(each in json.dumps(record["call"]) for each in never_made):
            never_made |= made
            continue
        outcome = make_call(http, fake, _with_ids(record["call"], ids))
        if outcome["status"] != record["status"]:
            yield f"{name} answered {record['status']}, and answers {outcome['status']}: {outcome['answer']}"
            never_made |= made
            continue
        ids = dict(_pair_ids(old, outcome["answer"])) | ids
        yield from _differences(record["call"], _with_ids(old, ids), outcome["answer"], f"{name} answer")
        content = operations[name]["responses"].get(str(record["status"]), {}).get("content")
        if content and "events" not in old:
            yield from _against_schema(content["application/json"]["schema"], outcome["answer"], name)


def _differences(call, old, new, where):
    def is_free(field, holder):
        """Times differ in each run. No program can count on a sentence for people, or on an estimate."""
        # The provider's count of the input stays free, since a later release may build histories differently.
        if field == "output_tokens" and holder.get("estimated") is False:
            return False
        return field.endswith(("_at", "seconds")) or field in (
            *_SENTENCES,
            *_FIGURES,
            *call.get("unsettled", []),
        )

    if call.get("may_grow") and isinstance(old, dict):
        new = new | {"items": [each for each in new.get("items", []) if each in old["items"]]}
    elif call.get("may_grow"):
        new = [now for was in old for now in new if now.get("name") == was["name"]]
    return differences(old, new, is_free, where)


def _against_schema(schema, answer, name):
    for error in Draft202012Validator(schema).iter_errors(answer):
        # Whatever is gone has been reported already, and what is new is allowed.
        if error.validator not in ("required", "additionalProperties"):
            yield f"{name} answer{error.json_path.removeprefix('$')} is not as documented: {error.message}"


def _pair_ids(old, new):
    if isinstance(old, dict) and isinstance(new, dict):
        for field in old.keys() & new.keys():
            # Numbers and the ids of tool calls are the same in each run.
            if field in _IDS and isinstance(old[field], str) and len(old[field]) >= 32:
                yield old[field], str(new[field])
            yield from _pair_ids(old[field], new[field])
    elif isinstance(old, list) and isinstance(new, list):
        for pair in zip(old, new, strict=False):
            yield from _pair_ids(*pair)


def _with_ids(value, ids):
    return json.loads(re.sub(r"[\w-]{32,}", lambda found: ids.get(found[0], found[0]), json.dumps(value)))
