"""What an experiment's page posts."""

from typing import Literal

from pydantic import BaseModel

from conversations.forms.commands import WithFiles


class CellCommand(BaseModel):
    do: Literal["pick", "unpick", "retry", "approve", "deny"]


class ToAll(WithFiles):
    text: str


class VariantName(BaseModel):
    name: str
