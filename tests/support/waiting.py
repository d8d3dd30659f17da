import time


def eventually(condition, seconds=90):
    """Returns the condition's first true value. The deadline only stops a failing test from hanging."""
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < seconds, "the condition never held"
        # Asking often through a long wait takes the cores from other workers.
        time.sleep(min(0.03 + waited / 10, 0.3))
    return value
