from django.db import models
from django.utils import timezone


class Job(models.Model):
    """Work that is too big for one transaction. Any process can take it up again from this row."""

    class Kind(models.TextChoices):
        PRUNE = "prune"
        UNMARK = "unmark"
        SPLIT = "split"
        CARRY = "carry"
        IMPORT = "import"
        ERASE_PRUNE = "erase_prune"
        ERASE = "erase"
        LEAVE = "leave"
        REDACT = "redact"
        INDEX = "index"
        REINDEX = "reindex"
        INDEX_FILES = "index_files"
        REINDEX_FILES = "reindex_files"
        FORGET_FILES = "forget_files"
        SCRUB = "scrub"

    kind = models.CharField(max_length=16, choices=Kind)
    # Whose data it works on. It can outlive them.
    owner_id = models.PositiveBigIntegerField(null=True)
    # The one that it keeps busy.
    conversation_id = models.UUIDField(null=True)
    state = models.JSONField(default=dict)
    lease_owner = models.CharField(max_length=32, blank=True)
    lease_expires_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"Job {self.pk}"
