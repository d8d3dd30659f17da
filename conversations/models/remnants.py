"""What is remembered of erased things, so that they do not come back. None of it can be read as text."""

from django.db import models

from conversations.models.accounts import User


class ErasedImport(models.Model):
    """An erased turn that an import must not bring back. A whole conversation is known by its roots."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    conversation_key = models.UUIDField()
    turn_key = models.UUIDField(db_index=True)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["owner", "conversation_key"], name="erased_by_owner")]

    def __str__(self) -> str:
        return f"Erased import {self.pk}"


class Fingerprint(models.Model):
    """A keyed hash of redacted words, by which a later search for them is kept out of the audit log."""

    digest = models.CharField(max_length=64, primary_key=True)
    length = models.PositiveIntegerField(db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest
