"""What the chat page posts. Text is checked by the actions, so that the API gets the same answers."""

from typing import Annotated, Any, TypeVar
from uuid import UUID

from django.http import QueryDict
from pydantic import BaseModel, BeforeValidator, Field, Json, ValidationError

from conversations.core.errors import Invalid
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


class ColumnsQuery(Chosen):
    fork: bool = False
    latest: bool = False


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


class CycleQuery(BaseModel):
    cycle: int | None = None


class StartQuery(BaseModel):
    like: OptionalId = None
    preset: int | None = None


class ConversationChanges(SetupFields):
    title: str | None = None
    system_prompt: str | None = None
    preset_name: str = ""
    pinned: bool | None = None
    archived: bool | None = None


class PlaceQuery(BaseModel):
    fork: bool = False
    at: OptionalId = None
    """The turn to centre the window on, if not the one in the address."""


class UndoQuery(BaseModel):
    pruned: OptionalId = None
    back: Ids = []


class WindowQuery(BaseModel):
    start: int = Field(ge=0)
    stop: int = Field(ge=0)
    floor: int = Field(0, ge=0)
    upwards: bool = False


class SidebarQuery(BaseModel):
    size: int = Field(gt=0, lt=2**31)
    archived: bool = False


Fields = TypeVar("Fields", bound=BaseModel)


def read(fields: type[Fields], given: QueryDict) -> Fields:
    values: dict[str, Any] = {**given.dict(), "without_files": given.getlist("without_files")}
    values |= {name: ",".join(given.getlist(name)) for name in ("turns", "quoted")}
    if "overflow" in given:
        values["options"] = {name: given[name] for name in Options.model_fields if given.get(name)}
        values["options"]["tools"] = given.getlist("tools")
    try:
        return fields.model_validate(values)
    except ValidationError as error:
        problem: Any = error.errors()[0]
        raise Invalid(f"The field “{problem['loc'][-1]}” is not valid. {problem['msg']}.") from None
