from django.utils import timezone

from conversations.actions import jobs
from conversations.core import batches
from conversations.models import Job


def make_every_job_big(monkeypatch):
    """Each turn then takes a transaction of its own."""
    monkeypatch.setattr(batches, "MOST_TOKENS", -1)


def finish_jobs():
    """As a server's background does, whether or not one is running."""
    jobs.wait_for(Job.objects.all(), seconds=90)


def finish_abandoned_jobs():
    """As if their leases had run out."""
    Job.objects.update(lease_expires_at=timezone.now())
    finish_jobs()
