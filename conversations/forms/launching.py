"""What the dialogs that start an experiment, add to it and keep a column post."""

from typing import Annotated, NamedTuple

from django.conf import settings
from django.http import QueryDict
from pydantic import BaseModel, Json

from conversations.core.errors import Invalid
from conversations.core.setup_change import Change
from conversations.forms.bounds import AtMost
from conversations.forms.commands import JsonList, ModelChoice, OptionalId
from conversations.forms.setup_fields import posted_setup

# The two lists are multiplied. One more than the setting is enough to get its own refusal.
_MOST_LISTED = settings.MAX_VARIANTS + 1


class Card(NamedTuple):
    name: str
    setup: Change
    """All five fields, as they were shown."""


class Opening(BaseModel):
    start: OptionalId = None


class Launch(Opening):
    models: Annotated[Json[Annotated[list[str], AtMost(_MOST_LISTED)]], JsonList] = []
    cards: Annotated[Json[Annotated[list[int], AtMost(_MOST_LISTED)]], JsonList] = []
    """The key in the names of each setup's fields."""
    fork: bool = False


class Copying(BaseModel):
    like: OptionalId = None


class OneVariant(ModelChoice):
    name: str = ""


class NewName(BaseModel):
    name: str
    seen: str = ""


class PresetName(BaseModel):
    name: str
    replace: bool = False


def cards_in(given: QueryDict, keys: list[int]) -> list[Card]:
    cards = []
    for number, key in enumerate(keys, 1):
        try:
            cards.append(Card(given.get(f"card-{key}-name", "").strip(), posted_setup(given, f"card-{key}-")))
        except Invalid as error:
            raise Invalid(f"Setup {number}: {error}") from None
    return cards
