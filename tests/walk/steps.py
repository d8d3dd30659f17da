"""A step is a few numbers, so that it can be played again with other steps left out."""

from dataclasses import dataclass

from tests.walk.operations import OPERATIONS
from tests.walk.provider import ENDINGS

SUBMIT = "submit"


@dataclass(frozen=True)
class Step:
    tab: str
    operation: str
    """Or SUBMIT, for the form that the tab has left open."""
    picks: tuple[int, ...] = ()
    ending: str = "finishes"
    twice: str | None = None
    leaves_open: bool = False


OPENING = [Step("A", "send"), Step("A", "send"), Step("B", "open_from_the_sidebar")]


def random_step(random, walk):
    waiting = [person for person in walk.people.values() if person.unfinished]
    person = random.choice(list(walk.people.values()))
    if len(waiting) == 1 and walk.last_actor is waiting[0] and random.random() < 0.7:
        person = waiting[0].other
    weights = {
        name: operation.weight
        for name, operation in OPERATIONS.items()
        if name not in walk.skipped and operation.suits(person)
    }
    if person.unfinished:
        weights[SUBMIT] = 4 if walk.last_actor is person else 30
    return Step(
        person.name,
        random.choices(list(weights), list(weights.values()))[0],
        # Most choices are of the latest turns, where the two tabs meet.
        tuple(random.choice([0, 0, 1, 2, random.randrange(60)]) for _ in range(4)),
        random.choices(list(ENDINGS), [11, 3, 1, 2, 1, 1, 1])[0],
        random.choices([None, "at once", "slowly"], [10, 1, 1])[0],
        random.random() < 0.35,
    )
