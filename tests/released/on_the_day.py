"""`manage.py` with Django's clock set to a given time: `on_the_day.py TIME COMMAND...`.

A frozen release's trash, drafts, sessions and invitations would otherwise expire as it ages.
"""

import atexit
import gc
import sys
from datetime import datetime

from django.utils import timezone

from chatsite.command import main


def collect_garbage_seldom():
    """Collecting while importing, and again while leaving, is much of a short process's time."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


if __name__ == "__main__":
    collect_garbage_seldom()
    real_now = timezone.now
    offset = datetime.fromisoformat(sys.argv.pop(1)) - real_now()
    timezone.now = lambda: real_now() + offset
    main()
