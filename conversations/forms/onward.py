"""What the page posts to regenerate with an instruction, and to continue from a word."""

from pydantic import Field

from conversations.forms.commands import ModelChoice

QUICK_INSTRUCTIONS = ("Shorter", "Longer", "Simpler", "More formal", "More vivid")


class Regenerated(ModelChoice):
    instruction: str | None = None
    quick: str = ""

    @property
    def whole_instruction(self) -> str | None:
        """A quick choice adds to what was typed."""
        if not self.quick:
            return self.instruction
        return ". ".join(filter(None, [self.quick, (self.instruction or "").strip()]))


class FromWord(ModelChoice):
    start: int = Field(ge=0)
    """How many characters the page shows before the word, less white space."""
