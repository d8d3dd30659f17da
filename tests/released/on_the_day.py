"""`manage.py` with Django's clock set to a given time: `on_the_day.py TIME COMMAND...`.

A frozen release's trash, drafts, sessions and invitations would otherwise expire as it ages.
"""

import sys
from datetime import datetime

from django.utils import timezone

from chatsite.command import main
from tests.support.garbage import collect_garbage_seldom

if __name__ == "__main__":
    collect_garbage_seldom()
    real_now = timezone.now
    offset = datetime.fromisoformat(sys.argv.pop(1)) - real_now()
    timezone.now = lambda: real_now() + offset
    main()
