"""What the page posts to regenerate with an instruction, continue from a word, and keep what followed."""

from pydantic import Field

from conversations.forms.commands import ModelChoice

QUICK_INSTRUCTIONS = ("Shorter", "Longer", "Simpler", "More formal", "More vivid")


class Regenerated(ModelChoice):
    instruction: str | None = None
    quick: str = ""

    @property
    def whole_instruction(self) -> str | None:
        """A quick choice leads what was typed, which goes on from it unless it starts a sentence."""
        if not self.quick:
            return self.instruction
        typed = (self.instruction or "").strip()
        return (", " if typed[:1].islower() else ". ").join(filter(None, [self.quick, typed]))


class FromWord(ModelChoice):
    start: int = Field(ge=0)
    """How many characters the page shows before the word, less white space."""
