"""Several branches, shown side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from conversations.models import Conversation, Turn
from conversations.presenters.next_setup import NextSetup
from conversations.presenters.outlook import Outlook, outlook_of
from conversations.presenters.turns import TurnView, turn_views
from conversations.presenters.window import WINDOW_TURNS, Window, window_of
from conversations.queries.branches import labels_of
from conversations.queries.catalogue import Catalogue
from conversations.queries.comparison import compare
from conversations.queries.places import Place, url_showing


@dataclass(frozen=True)
class Column:
    place: Place
    outlook: Outlook
    name: str
    model: str
    first_depth: int
    repeated_turns: int
    """After the parting, but already shown in a column to its left."""
    latest: bool
    setup: str
    """How its setup differs from the other columns'."""

    @cached_property
    def window(self) -> Window:
        start = max(self.first_depth, len(self.place.path) - WINDOW_TURNS if self.latest else 0)
        return window_of(self.place, range(start, start + WINDOW_TURNS), self.outlook, self.first_depth)


class Columns:
    def __init__(
        self, conversation: Conversation, ends: Sequence[Turn], *, is_fork: bool = False, latest: bool = False
    ) -> None:
        self._conversation, self.comparison = conversation, compare(ends)
        self.is_fork, self.latest = is_fork, latest
        self.ids = ",".join(str(end.id) for end in ends)
        self.url = url_showing(conversation, [end.id for end in ends], fork=is_fork, latest=latest)
        self.any_running = not all(end.is_finished for end in ends)
        labels, catalogue = labels_of(conversation), Catalogue()
        names = {labels.main_line: "Main line"} | labels.names
        outlooks = [outlook_of(conversation, branch.path, catalogue) for branch in self.comparison.branches]
        self.next_setup = NextSetup(conversation.setup, [outlook.change for outlook in outlooks])
        self.each = [
            Column(
                Place(conversation, branch.end, branch.path, is_fork),
                outlooks[index],
                names.get(branch.end.id, ""),
                next((step.model for step in reversed(branch.path) if step.model), "").rpartition("/")[2],
                branch.first_own_depth,
                branch.first_own_depth - self.comparison.shared_length,
                latest,
                self.next_setup.what_sets_apart(index),
            )
            for index, branch in enumerate(self.comparison.branches)
        ]

    @property
    def setup_key(self) -> str:
        """Of the draft that holds a change to their setup. Any other columns share only the message's."""
        return f"setups:{self.ids.replace(',', '+')}"

    @property
    def cut_signature(self) -> str:
        return " ".join(column.outlook.cut_signature for column in self.each)

    @cached_property
    def last_shared(self) -> list[TurnView]:
        turn_id = self.comparison.last_shared_id
        return turn_views(self._conversation.id, [turn_id], self.each[0].outlook) if turn_id else []
