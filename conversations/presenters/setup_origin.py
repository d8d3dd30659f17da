"""Where each part of a reply's setup came from."""

from collections import defaultdict
from uuid import UUID

from conversations.core.setup_change import SETUP_FIELDS, SetupField
from conversations.models import RequestRecord, Turn
from conversations.presenters.next_setup import listed
from conversations.queries.paths import steps_to
from conversations.queries.setups import changes_on


def setup_origin(reply: Turn, record: RequestRecord) -> str:
    """Blank if none of it was its branch's own."""
    path = steps_to(reply.id)
    changes, setters = changes_on(path), dict[SetupField, UUID]()
    for turn_id, change in changes.items():
        setters |= dict.fromkeys(change.names, turn_id)
    depths = {step.id: depth for depth, step in enumerate(path)}
    by_depth = defaultdict(list)
    for name in SETUP_FIELDS:
        # A script's call can have had a value of its own.
        if name in setters and _was_given(record, name, changes[setters[name]].values):
            by_depth[depths[setters[name]]].append(name)
    origins = [
        f"{listed(names)} from {'this reply' if depth == reply.depth else f'turn {depth + 1:,}'} on"
        for depth, names in sorted(by_depth.items())
    ]
    rest = " The rest is from the conversation." * (sum(map(len, by_depth.values())) < len(SETUP_FIELDS))
    return f"Set on this branch: {'; '.join(origins)}.{rest}" if origins else ""


def _was_given(record: RequestRecord, name: SetupField, values: dict[str, object]) -> bool:
    if name == "system_prompt" and name in values:
        # An import joins it to the personal instructions.
        return (record.system_prompt.text if record.system_prompt else "").startswith(str(values[name]))
    # An import has no options.
    return name in values and record.stored_options.get(name, values[name]) == values[name]
