import atexit
import gc


def collect_garbage_seldom():
    """Collecting while importing, and again while leaving, is a third of a short command's time."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
