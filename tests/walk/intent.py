"""What a step says will happen. The oracle allows nothing else."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tests.walk.setups import Setup
from tests.walk.views import Turn, View, facts_of


@dataclass
class Ask:
    """One request that the provider should get."""

    sent: list[tuple[str, str]]
    models: list[str]
    """Any one of these."""
    setup: Setup | None
    """None if only the reply will show it."""
    optional: list[str] = field(default_factory=list)


def shown_as_sent(turns, *, answered=False):
    """(role, word) for each word that a thread shows as sent.

    `answered` says that the last exchange is being asked for again. What is marked only because of how it
    ended is then sent after all.
    """
    again = len(turns)
    if answered:
        again -= turns[-1].is_reply
        while again and not turns[again - 1].is_reply:
            again -= 1
    sent = [("system", word) for word in facts_of(turns)]
    for index, turn in enumerate(turns):
        if turn.is_sent or (index >= again and "left out" not in turn.marks):
            sent += [("assistant" if turn.is_reply else "user", word) for word in turn.words]
    return sent


@dataclass(eq=False)
class Replay:
    tab: str
    models: list[str]
    prompts: list[str] | None
    """All the prompts' words that it may send, in order, if they are known."""


@dataclass
class Intent:
    asks: list[Ask] = field(default_factory=list)
    replays: list[Replay] = field(default_factory=list)
    """Those that may make calls."""
    promises: list[tuple[str, str, Callable[[View], bool]]] = field(default_factory=list)
    """A rule's name, a sentence, and a test of the acting tab."""
    asks_elsewhere: bool = False
    """The acting tab need not show the replies."""
    moves: bool = False
    """The acting tab may go elsewhere."""
    only_looks: bool = False
    """It goes elsewhere, and carries no draft along."""
    extends: list[list[Turn]] = field(default_factory=list)
    """The threads whose own branches grow."""
    replaces: Turn | None = None
    """A last turn that gets another take."""
    sends: list[str] = field(default_factory=list)
    """The draft's words."""
    marks: Turn | None = None
    moves_labels: bool = False
    drops_labels: set[str] = field(default_factory=set)
    prunes: int = 0
    restores: bool = False
    settings: dict[str, object] = field(default_factory=dict)
    closes_a_form: bool = False
    may_be_refused: bool = False

    def may_mark(self, turn):
        """The pieces of a continued reply share their marks."""
        if not self.marks or self.marks.id == turn.id:
            return bool(self.marks)
        words, marked = set(turn.words), set(self.marks.words)
        return turn.is_reply and words != marked and bool(words & marked)
