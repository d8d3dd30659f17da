"""What the import page, and the dialogs that export and share, post."""

from typing import Annotated

from pydantic import BaseModel, Field, Json


class ChosenFiles(BaseModel):
    files: Json[Annotated[list[tuple[str, Annotated[int, Field(ge=0)]]], Field(min_length=1)]]
    """The name and size of each."""
    with_erased: bool = False


class ExportChoice(BaseModel):
    format: str
    whole_tree: bool = False


class ShareChoice(BaseModel):
    title: str = ""
    whole_tree: bool = False


class SharingSwitch(BaseModel):
    allowed: bool
