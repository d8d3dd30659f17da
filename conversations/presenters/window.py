"""The window of a path that a page shows. The rest loads on scroll."""

from dataclasses import dataclass
from uuid import UUID

from conversations.models import Turn
from conversations.presenters.outlook import Outlook
from conversations.presenters.pieces import shown_under
from conversations.presenters.turns import TurnView, turn_views
from conversations.queries import access
from conversations.queries.places import Place

WINDOW_TURNS = 40
_TURNS_ABOVE_FOCUS = 10


@dataclass(frozen=True)
class Window:
    turns: list[TurnView]
    earlier: range
    """The depths to load next, going up. Empty at the root."""
    later: range
    floor: int
    """Nothing above this depth is loaded."""


def window_around(place: Place, focus_id: UUID | None, outlook: Outlook) -> Window:
    length = len(place.path)
    focus = next((depth for depth, step in enumerate(place.path) if step.id == focus_id), length)
    start = max(0, min(focus - _TURNS_ABOVE_FOCUS, length - WINDOW_TURNS))
    return window_of(place, range(start, start + WINDOW_TURNS), outlook)


def window_of(place: Place, depths: range, outlook: Outlook, floor: int = 0) -> Window:
    path = place.path
    steps = enumerate(path[depths.start : depths.stop], depths.start)
    shown = [step.id for depth, step in steps if shown_under(path, depth) == step.id]
    return Window(
        turn_views(place.conversation.id, shown, outlook),
        earlier=range(max(floor, depths.start - WINDOW_TURNS), depths.start),
        later=range(depths.stop, min(len(place.path), depths.stop + WINDOW_TURNS)),
        floor=floor,
    )


def origin_of(place: Place) -> Turn | None:
    """The turn that the conversation was split off from, while it still exists."""
    if place.conversation.origin_id is None:
        return None
    origins = access.own_turns(place.conversation.owner)
    return origins.select_related("conversation").filter(pk=place.conversation.origin_id).first()
