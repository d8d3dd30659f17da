"""What the chat page posts. Text is checked by the actions, so that the API gets the same answers."""

from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, Field, Json

from conversations.core.options import Options

BlankIsNone = BeforeValidator(lambda value: value or None)
OptionalId = Annotated[UUID | None, BlankIsNone]

JsonList = BeforeValidator(lambda value: value or "[]")
Ids = Annotated[list[UUID], BeforeValidator(lambda value: [each for each in value.split(",") if each])]

# In place of a model's name, which always has a slash.
_ANOTHER_SAMPLE = "same"


class ModelChoice(BaseModel):
    model: str = ""
    other_model: str = ""
    also: Annotated[Json[list[str]], JsonList] = []

    @property
    def chosen(self) -> str:
        return self.model or self.other_model.strip()

    @property
    def models(self) -> list[str]:
        further = [self.chosen if name == _ANOTHER_SAMPLE else name for name in self.also]
        return [self.chosen, *further] if self.chosen or further else []


class Chosen(ModelChoice):
    turns: Ids = []
    parent: OptionalId = None
    """The end of the path that the tab shows."""


class ReplayChoice(Chosen):
    start: OptionalId = None


class Shown(BaseModel):
    """Where the tab was when it posted."""

    shown: Ids = []
    """The end of its path, or of each of its columns."""
    shows_fork: bool = False
    column: int | None = Field(None, ge=0)
    """The one that the command was given in."""


class PruneChoice(Chosen):
    keep: OptionalId = None


class Asked(ModelChoice):
    quote: str
    occurrence: int = Field(0, ge=0, lt=2**31)
    text: str


class NoteDraft(Chosen):
    text: str = ""
    quoted: Ids = []


class BranchName(BaseModel):
    name: str


class Edited(Chosen):
    replay: bool = False
    text: str
    without_files: list[str] = []


class Written(BaseModel):
    text: str


class SetupFields(ModelChoice):
    """A form without them, such as the one for renaming, leaves the options as they are."""

    options: Options | None = None


class DraftFile(BaseModel):
    id: UUID


class Sent(SetupFields):
    text: str
    conversation: OptionalId
    parent: OptionalId
    system_prompt: str = ""
    files: Annotated[Json[list[DraftFile]], JsonList] = []
    turns: Ids = []
    """In place of a parent, to send to several branches at once."""

    @property
    def uploads(self) -> list[UUID]:
        return [file.id for file in self.files]


class Marks(BaseModel):
    starred: bool | None = None
    pinned: bool | None = None
    left_out: bool = False


class Decision(BaseModel):
    approve: str | None = None
    deny: str | None = None
    """Each holds a call's id."""


class ConversationChanges(SetupFields):
    title: str | None = None
    system_prompt: str | None = None
    preset_name: str = ""
    pinned: bool | None = None
    archived: bool | None = None
