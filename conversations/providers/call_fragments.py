"""Joins the fragments of tool calls. Servers repeat, leave out and miscount both indexes and ids."""

import json
from dataclasses import dataclass, field
from typing import Any

_SIGNATURE_IN_ID = "__thought__"


@dataclass
class Call:
    index: int
    id: str
    name: str = ""
    arguments: str = ""
    data: dict[str, object] = field(default_factory=dict)
    """Signatures, which go back with it."""

    @property
    def is_whole(self) -> bool:
        try:
            return self.arguments.rstrip().endswith("}") and isinstance(json.loads(self.arguments), dict)
        except (ValueError, RecursionError):
            return False


def add_fragment(calls: list[Call], fragment: Any) -> None:
    call_id, _, signature = (fragment.get("id") or "").partition(_SIGNATURE_IN_ID)
    index, function = fragment.get("index") or 0, fragment.get("function") or {}
    name, given = function.get("name") or "", function.get("arguments") or ""
    arguments = given if isinstance(given, str) else json.dumps(given)
    call = _carried_on(calls, Call(index, call_id, name, arguments))
    if call is None:
        calls.append(call := Call(index, call_id))
    call.id, call.name = call.id or call_id, call.name or name
    # Some servers send an empty object before the real arguments, or after them.
    if call.arguments == "{}" and arguments.strip():
        call.arguments = arguments
    elif arguments != "{}" or not call.is_whole:
        call.arguments += arguments
    if signature := own_fields(fragment).get("thought_signature") or signature:
        call.data["thought_signature"] = signature
    if extra := fragment.get("extra_content"):
        call.data["extra_content"] = extra


def own_fields(holder: Any) -> dict[str, Any]:
    return holder.get("provider_specific_fields") or {}


def _carried_on(calls: list[Call], piece: Call) -> Call | None:
    """None if the piece starts a call."""
    same_id = [call for call in calls if piece.id and call.id == piece.id]
    same_index = [call for call in same_id or calls if call.index == piece.index]
    call = next(reversed(same_index or same_id), None)
    if piece.name:
        return call if call and _is_named_again(call, piece) else None
    if not calls or same_id:
        return call
    if call is None:
        # Either the index has drifted, or this call's name is still to come.
        opens = piece.id and piece.arguments.lstrip()[:1] in ("", "{")
        return None if opens else calls[-1]
    return calls[-1] if call is not calls[-1] and call.is_whole and call.arguments != "{}" else call


def _is_named_again(call: Call, piece: Call) -> bool:
    if not call.name:
        return True
    if call.name != piece.name or (piece.id and piece.id != call.id):
        return False
    is_moved = piece.index != call.index
    if piece.arguments.lstrip().startswith("{") or (is_moved and not piece.arguments):
        # With one id for all calls, or none, only the arguments show where the next starts.
        is_placeholder = call.arguments == "{}" and not is_moved
        return is_placeholder or (not call.is_whole and bool(call.arguments or piece.arguments))
    return True
