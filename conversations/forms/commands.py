"""What the chat page posts. Text is checked by the actions, so that the API gets the same answers."""

import re
from itertools import islice
from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, Field, Json

from conversations.core.options import Options
from conversations.core.setup_change import NO_CHANGE, Change
from conversations.forms.bounds import MOST_MODELS, MOST_PARTS, MOST_TURNS_NAMED, AtMost, check_value_count

BlankIsNone = BeforeValidator(lambda value: value or None)
OptionalId = Annotated[UUID | None, BlankIsNone]


def _json_list(text: str) -> str:
    check_value_count(text)
    return text or "[]"


def _json_object(text: str) -> str:
    check_value_count(text)
    return text or "{}"


def _between_commas(text: str) -> list[str]:
    """One more than the limit is enough to be refused."""
    return [found[0] for found in islice(re.finditer("[^,]+", text), MOST_TURNS_NAMED + 1)]


JsonList = BeforeValidator(_json_list)
PendingSetup = Annotated[Json[Change], BeforeValidator(_json_object)]
Ids = Annotated[list[UUID], AtMost(MOST_TURNS_NAMED), BeforeValidator(_between_commas)]

# In place of a model's name, which always has a slash.
_ANOTHER_SAMPLE = "same"


class ModelChoice(BaseModel):
    model: str = ""
    other_model: str = ""
    also: Annotated[Json[Annotated[list[str], AtMost(MOST_MODELS)]], JsonList] = []

    @property
    def chosen(self) -> str:
        return self.model or self.other_model.strip()

    @property
    def models(self) -> list[str]:
        further = [self.chosen if name == _ANOTHER_SAMPLE else name for name in self.also]
        return [self.chosen, *further] if self.chosen or further else []


class Chosen(ModelChoice):
    turns: Ids = []
    fork: bool = False
    """The command is about the very turn that it names, and not the end of that turn's branch."""


class ReplayChoice(Chosen):
    start: OptionalId = None


class Shown(BaseModel):
    """Where a tab is."""

    conversation: OptionalId = None
    shown: Ids = []
    """The end of its path, or of each of its columns."""
    shows_fork: bool = False
    picked: str = ""
    """A model that has been chosen below the message box, and not yet used."""


class PruneChoice(Chosen):
    keep: OptionalId = None
    seen: str = ""
    """Stands for the turns that the dialog said would go."""


class Selected(BaseModel):
    start: int = Field(ge=0)
    stop: int = Field(ge=0)


class Asked(ModelChoice):
    quote: str
    occurrence: int = Field(0, ge=0, lt=2**31)
    text: str


class NoteDraft(Chosen):
    text: str = ""
    quoted: Ids = []


class BranchName(BaseModel):
    name: str
    seen: str = ""


class DraftFile(BaseModel):
    id: UUID


class WithFiles(BaseModel):
    files: Annotated[Json[Annotated[list[DraftFile], AtMost(MOST_PARTS)]], JsonList] = []

    @property
    def uploads(self) -> list[UUID]:
        return [file.id for file in self.files]


class Edited(ModelChoice, WithFiles):
    replay: bool = False
    keep: bool = False
    text: str
    without_files: Annotated[list[str], AtMost(MOST_PARTS)] = []


class Written(BaseModel):
    text: str
    seen: str = ""


class SetupFields(ModelChoice):
    """A form without them, such as the one for renaming, leaves the options as they are."""

    options: Options | None = None
    instructions: str | None = None
    """The personal instructions as the form showed them."""
    use_instructions: bool = False

    @property
    def chosen_instructions(self) -> str:
        return (self.use_instructions and self.instructions) or ""


class Sent(SetupFields, WithFiles):
    text: str
    conversation: OptionalId
    parent: OptionalId
    system_prompt: str = ""
    temporary: bool = False
    turns: Ids = []
    """In place of a parent, to send to several branches at once."""
    setup: PendingSetup = NO_CHANGE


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
    replace_preset: bool = False
    preset_from: OptionalId = None
    """The end of a branch whose own setup the preset takes too."""
    pinned: bool | None = None
    archived: bool | None = None
    temporary: bool | None = None
    seen: str = ""

    @property
    def posted(self) -> dict[str, object]:
        """The dialog's fields, with the options among them."""
        texts = {"title": self.title, "system_prompt": self.system_prompt, "model": self.chosen or None}
        texts["instructions"] = self.instructions and self.chosen_instructions
        given = {name: text for name, text in texts.items() if text is not None}
        return given | (self.options.model_dump() if self.options else {})
