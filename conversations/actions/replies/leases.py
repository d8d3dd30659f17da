"""A running reply is leased to one process, which renews the lease with each checkpoint."""

from datetime import datetime, timedelta
from uuid import uuid4

from django.utils import timezone

THIS_PROCESS = uuid4().hex
LEASE = timedelta(seconds=15)


def next_expiry() -> datetime:
    return timezone.now() + LEASE
