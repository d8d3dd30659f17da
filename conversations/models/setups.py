from django.db import models

from conversations.core.setup_change import Change
from conversations.models.conversations import Conversation
from conversations.models.requests import UnchangingRow


class SetupChange(UnchangingRow):
    """Holds on every path through a turn that names it, from that turn on."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="setup_changes")
    # Apart from the rest, since review and redaction must reach a person's words.
    system_prompt = models.TextField(blank=True)
    # `Change.as_json`, with an empty text in place of the system prompt.
    stored_values = models.JSONField()

    def __str__(self) -> str:
        return f"Setup change {self.pk}"

    @classmethod
    def of(cls, conversation: Conversation, change: Change) -> "SetupChange":
        """It is not yet saved."""
        values = change.as_json() | ({"system_prompt": ""} if "system_prompt" in change.values else {})
        return cls(conversation=conversation, system_prompt=change.system_prompt, stored_values=values)

    @property
    def change(self) -> Change:
        words = {"system_prompt": self.system_prompt} if "system_prompt" in self.stored_values else {}
        return Change.model_validate(self.stored_values | words)
