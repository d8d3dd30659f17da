from typing import Any

from django.db import models

from conversations.core.setup_change import Change
from conversations.models.conversations import Conversation
from conversations.models.requests import UnchangingRow


class HoldsChange(models.Model):
    # Apart from the rest, since review and redaction must reach a person's words.
    system_prompt = models.TextField(blank=True)
    # `Change.as_json`, with an empty text in place of the system prompt.
    stored_values = models.JSONField()

    class Meta:
        abstract = True

    @staticmethod
    def columns_for(change: Change) -> dict[str, Any]:
        values = change.as_json() | ({"system_prompt": ""} if "system_prompt" in change.values else {})
        return {"system_prompt": change.system_prompt, "stored_values": values}

    @property
    def change(self) -> Change:
        return change_from(self.system_prompt, self.stored_values)


def change_from(system_prompt: str, stored_values: dict[str, Any]) -> Change:
    words = {"system_prompt": system_prompt} if "system_prompt" in stored_values else {}
    return Change.model_validate(stored_values | words)


class SetupChange(UnchangingRow, HoldsChange):
    """Holds on every path through a turn that names it, from that turn on."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="setup_changes")

    def __str__(self) -> str:
        return f"Setup change {self.pk}"

    @classmethod
    def of(cls, conversation: Conversation, change: Change) -> "SetupChange":
        """It is not yet saved."""
        return cls(conversation=conversation, **cls.columns_for(change))
