"""What the chat page asks for in a query string."""

from pydantic import BaseModel, Field

from conversations.forms.commands import Chosen, Ids, OptionalId


class ColumnsQuery(Chosen):
    latest: bool = False


class CycleQuery(BaseModel):
    cycle: int | None = None


class StartQuery(BaseModel):
    like: OptionalId = None
    at: OptionalId = None
    """The end of the branch that it is like. By default, the one that was last open."""
    preset: int | None = None
    temporary: bool | None = None
    """By default, as the conversation that it is like."""
    erased: bool = False
    """The tab comes from a temporary chat that has just been erased."""


class UploadQuery(BaseModel):
    temporary: bool = False
    conversation: OptionalId = None


class PlaceQuery(BaseModel):
    fork: bool = False
    latest: bool = False
    """The turn in the address only picks the path, which opens at its end."""
    follow: bool = False
    """The turn in the address stands for its own branch, whatever has been opened below it since."""
    unasked: bool = False
    """The tab only catches up, so the conversation keeps the place that its person last opened."""
    focus: OptionalId = None
    """The turn to point out, if not the one in the address."""
    at: OptionalId = None
    """The turn to centre the window on, if not the one in the address."""


class UndoQuery(BaseModel):
    pruned: OptionalId = None
    back: Ids = []
    stays: bool = False


class TrashQuery(BaseModel):
    turn: OptionalId = None
    conversation: OptionalId = None


class WindowQuery(BaseModel):
    start: int = Field(ge=0)
    stop: int = Field(ge=0)
    floor: int = Field(0, ge=0)
    upwards: bool = False
