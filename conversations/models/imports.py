import uuid
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from conversations.models.accounts import User

_LONGEST_SILENCE = timedelta(seconds=60)


class Import(models.Model):
    """An import from the page. Its files arrive end to end, in numbered chunks."""

    class Status(models.TextChoices):
        UPLOADING = "uploading"
        RUNNING = "running"
        ENDED = "ended"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="imports")
    # The name and size of each file.
    files = models.JSONField()
    chunk_bytes = models.PositiveIntegerField()
    status = models.CharField(max_length=16, choices=Status, default=Status.UPLOADING)
    with_erased = models.BooleanField(default=False)
    restarts = models.PositiveSmallIntegerField(default=0)
    stop_requested = models.BooleanField(default=False)
    fraction = models.FloatField(default=0)
    report = models.JSONField(default=dict)
    touched_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Import {self.pk}"

    @property
    def size(self) -> int:
        return sum(size for _, size in self.files)

    @property
    def chunk_count(self) -> int:
        return -(-self.size // self.chunk_bytes)

    @property
    def is_running(self) -> bool:
        """False too if its process has died."""
        return self.status == self.Status.RUNNING and timezone.now() - self.touched_at < _LONGEST_SILENCE

    def chunk_name(self, number: int) -> str:
        return f"imports/{self.id}-{number}"

    @property
    def folder(self) -> Path:
        """Where its files are put together. The system's own temporary folder is often held in memory."""
        return Path(settings.DATA_DIR, f"import-{self.id}")
