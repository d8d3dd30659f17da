"""Finds fewer and plainer steps that break the same rule."""

import time
from dataclasses import replace


def shrink(fault, play, seconds):
    """`play` takes steps, and returns their fault or None."""
    deadline = time.monotonic() + seconds

    def breaks(steps):
        nonlocal fault
        if steps == fault.steps or time.monotonic() > deadline:
            return False
        found = play(steps)
        if is_same := found is not None and found.rule == fault.rule:
            fault = found
        return is_same

    def take_out_runs(size):
        # The last step is where the fault shows.
        stop = len(fault.steps) - 1
        while stop > 0:
            start = max(0, stop - size)
            breaks(fault.steps[:start] + fault.steps[stop:])
            stop = min(start, len(fault.steps) - 1)

    size = len(fault.steps) // 2
    while size > 1:
        take_out_runs(size)
        size //= 2
    take_out_runs(1)
    for plain in ({"twice": None}, {"ending": "finishes"}, {"picks": ()}):
        breaks([replace(step, **plain) for step in fault.steps])
    take_out_runs(1)
    return fault
