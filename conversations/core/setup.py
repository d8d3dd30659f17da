"""How a model is asked to reply."""

from collections.abc import Mapping
from typing import Any

from conversations.core.options import Options


class Setup(Options, frozen=True):
    """A reply is given one when it starts, and keeps it whatever happens to the conversation's."""

    system_prompt: str = ""

    def changed_by(self, changes: Mapping[str, object]) -> "Setup":
        """Field by field: what `changes` does not name stays."""
        return Setup.model_validate(self.model_dump() | dict(changes))

    def stored_options(self) -> dict[str, Any]:
        """All but the system prompt, which is a person's words, and so has a row of its own."""
        return self.model_dump(mode="json", exclude={"system_prompt"}, exclude_defaults=True)
