"""An operation works the page as a `Person`, and says what should come of it.

It raises `NotOffered` where it does not apply. One that opens a form has a `yield`, at which the form may
be left open while the other tab acts. After that, `me.view` is the page as it has become.
"""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Operation:
    run: Callable
    weight: float
    with_a_form_open: bool
    on_a_pruned_branch: bool

    def suits(self, person):
        has_a_form = person.unfinished or person.view.dialog
        return (self.with_a_form_open or not has_a_form) and (
            self.on_a_pruned_branch or not person.view.is_gone
        )


OPERATIONS: dict[str, Operation] = {}


def operation(weight, *, with_a_form_open=False, on_a_pruned_branch=False):
    def add(run):
        OPERATIONS[run.__name__] = Operation(run, weight, with_a_form_open, on_a_pruned_branch)
        return run

    return add
