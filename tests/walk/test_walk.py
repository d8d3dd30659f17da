"""CONTRIBUTING.md says what the walk checks, and how to run many seeds."""

from random import Random

import pytest

from tests.walk.shrinking import shrink
from tests.walk.steps import OPENING, random_step
from tests.walk.walk import Fault

# The least seconds and looks before something wrong is a fault. Looks slow down with the machine.
PATIENT, HASTY = (8, 20), (0.2, 5)


def test_walk(seed, new_walk, pytestconfig, record_property):
    def play(steps, patience=HASTY):
        with new_walk(patience) as walk:
            try:
                for step in steps:
                    walk.take(step)
            except Fault as fault:
                return fault
        return None

    random = Random(seed)
    try:
        with new_walk(PATIENT) as walk:
            for step in OPENING:
                walk.take(step)
            assert walk.steps == OPENING, "markup.js no longer fits the page"
            while len(walk.steps) < pytestconfig.getoption("walk_steps"):
                walk.take(random_step(random, walk))
        record_property("walked", dict(walk.taken))
        return
    except Fault as found:
        fault = found

    shortest = shrink(fault, play, pytestconfig.getoption("walk_shrink"))
    # Haste can mistake a slow page for a wrong one.
    if shortest is not fault and (again := play(shortest.steps, PATIENT)) and again.rule == fault.rule:
        fault = again
    pytest.fail(f"Seed {seed}: {fault}", pytrace=False)
