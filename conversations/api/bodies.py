"""The request bodies that several groups of routes share."""

from typing import Annotated, Any, Literal, Self
from uuid import UUID

from ninja import Field
from pydantic import BaseModel, model_validator

from conversations.core.parts import Citation, Part, Text
from conversations.core.setup_change import NO_CHANGE, SETUP_FIELDS, Change, SetupField
from conversations.core.vocabulary import Role
from conversations.forms.bounds import MOST_MODELS, MOST_PARTS, MOST_TOOLS, AtMost

FileHashes = Annotated[list[str], AtMost(MOST_PARTS)]
ToolNames = Annotated[list[str], AtMost(MOST_TOOLS)]

_MOST_FIELDS = 50


def example(**body: Any) -> dict[str, Any]:
    """For the interactive docs, whose own guess fills in every field, and so is refused."""
    return {"examples": [body]}


class Body(BaseModel, extra="forbid"):
    """A misspelt field is refused, not ignored."""

    @model_validator(mode="before")
    @classmethod
    def _has_few_fields(cls, given: object) -> object:
        """Each unknown one would get an error of its own."""
        if isinstance(given, dict) and len(given) > _MOST_FIELDS:
            raise ValueError(f"It has {len(given):,} fields, most of them unknown")
        return given


class Written(Body):
    text: str


class WrittenText(Text, frozen=True):
    citations: Annotated[list[Citation], AtMost(MOST_PARTS)] | None = None


class UploadedPart(Body):
    type: Literal["file", "image"]
    upload: UUID


class SetupIn(Change, Body, frozen=True):
    """It holds from here on, for this branch alone. What it leaves out stays as it is."""

    tools: Annotated[tuple[str, ...], AtMost(MOST_TOOLS)] = ()
    reset: Annotated[tuple[SetupField, ...], AtMost(len(SETUP_FIELDS))] = Field(
        (), description="The fields that go back to the conversation's."
    )


class SettingUp(Body):
    setup: SetupIn | None = None

    def change(self) -> Change:
        return self.setup or NO_CHANGE


class Waiting(Body):
    wait: bool = True
    stream: bool = False


class ReplyOptions(Waiting):
    model: str | None = None
    models: Annotated[list[str], AtMost(MOST_MODELS)] | None = Field(None, min_length=1)

    @model_validator(mode="after")
    def _one_way_to_name_models(self) -> Self:
        if self.model and self.models:
            raise ValueError("give model or models, not both")
        return self

    def model_names(self) -> list[str]:
        return [self.model] if self.model else self.models or []


class Content(Body):
    text: str = ""
    parts: Annotated[
        list[Annotated[WrittenText | UploadedPart, Field(discriminator="type")]], AtMost(MOST_PARTS)
    ] = []

    def texts(self) -> list[Part]:
        further = (part.text for part in self.parts if isinstance(part, Text))
        return [Text(text=text) for text in (self.text, *further) if text]

    def uploads(self) -> list[UUID]:
        return [part.upload for part in self.parts if isinstance(part, UploadedPart)]


class NewTurn(ReplyOptions, SettingUp, Content, json_schema_extra=example(parent=None, text="Name a tree.")):
    parent: UUID | None = Field(..., description="The turn to add this one under, or null for a new root.")
    role: Role = Role.USER
    reply: bool = True
