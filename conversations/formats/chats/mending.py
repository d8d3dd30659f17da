"""Takes damaged setups and instructions out of a record in Coppice's format, so that its turns come in."""

from collections.abc import Iterator

from pydantic import ValidationError

from conversations.core.setup_change import SETUP_FIELDS, Change
from conversations.formats.chats.values import Json, as_id, dicts_in

_BESIDE_A_TURN = {
    "instruction": str,
    "reworked_text": str,
    "reworked": str,
    "rewritten_from": str,
    "is_carried": bool,
    "carried_from": str,
}
_MOST_TOLD = 20


def mend(record: Json) -> list[str]:
    """Returns a sentence on each thing that it took out."""
    losses = [
        f"The turn {as_id(turn.get('id'))[:80]} came in without its {loss}"
        for turn in dicts_in(record.get("turns"))
        for loss in _mend_turn(turn)
    ]
    more = len(losses) - _MOST_TOLD
    return losses[:_MOST_TOLD] + [f"{more:,} more of its turns' values are not valid."] * (more > 0)


def cause_of(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or 'It'} is not valid: {first['msg']}."


def usable_setup(setup: object) -> tuple[Json, list[str]]:
    """Field by field, so that a bad temperature does not take the system prompt along. Also the losses."""
    if not isinstance(setup, dict):
        return {}, ["setup, which is not an object."]
    kept: Json = {}
    losses = []
    for name in (name for name in (*SETUP_FIELDS, "reset") if name in setup):
        try:
            Change.model_validate(kept | {name: setup[name]})
        except ValidationError as error:
            losses.append(f"setup.{name}, which is not valid: {error.errors()[0]['msg']}.")
        else:
            kept[name] = setup[name]
    return kept, losses


def _mend_turn(turn: Json) -> Iterator[str]:
    if turn.get("setup") is not None:
        turn["setup"], losses = usable_setup(turn["setup"])
        yield from losses
    for name, kind in _BESIDE_A_TURN.items():
        if name in turn and not isinstance(turn[name], kind) and turn.pop(name) is not None:
            yield f"{name}, which has the wrong type."
