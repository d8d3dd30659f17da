"""What Coppice adds to another app's format, so that it knows its own export when that comes back."""

from datetime import datetime
from typing import Annotated

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
)

from conversations.core.citations import citations_in
from conversations.core.parts import Citation
from conversations.core.setup_change import NO_CHANGE, Change
from conversations.core.vocabulary import Role, Status
from conversations.formats.chats.chat import Chat, ChatChange, ChatLabel, ChatSource, ChatTurn, Count
from conversations.formats.chats.mending import usable_setup
from conversations.formats.chats.values import Json, as_dict, as_time

_KEY = "coppice"

_Time = Annotated[datetime | None, BeforeValidator(as_time)]
# These are mended, since a mark that is refused costs the turn its id, and it would be imported twice.
_Change = Annotated[ChatChange | None, BeforeValidator(lambda setup: usable_setup(setup)[0] or None)]
_Text = Annotated[str, BeforeValidator(lambda value: value if isinstance(value, str) else "")]
_Flag = Annotated[bool, BeforeValidator(lambda value: value is True)]


class ChatMark(BaseModel):
    title: str = ""
    model: str = ""
    system_prompt: str = ""
    pinned: bool = False
    archived: bool = False
    created_at: _Time = None
    active_at: _Time = None
    selected: str | None = None
    labels: list[ChatLabel] = []
    written: _Change = None
    """The open branch's settings, where they were written in place of the chat's own."""
    own: _Change = None
    """The chat's own values of those fields."""


CHAT_FIELDS = ChatMark.model_fields.keys() - {"written", "own"}


class TurnMark(BaseModel):
    """Where a turn was written as several messages, each has the same mark."""

    conversation: str = Field(min_length=1)
    chat: ChatMark | None = None
    """On the first turn."""
    id: str = Field(min_length=1)
    parent: str | None = None
    role: Role
    status: Status = Status.COMPLETE
    finish_reason: str = Field("", max_length=32)
    model: str = ""
    created_at: _Time = None
    sources: list[ChatSource] = []
    notices: list[str] = []
    written_by_user: bool = False
    quote: str = ""
    quote_occurrence: Count = 0
    starred: bool = False
    pinned: bool = False
    left_out: bool = False
    setup: _Change = None
    instruction: _Text = ""
    is_carried: _Flag = False
    error: str = ""
    fact: str = ""
    citations: list[Citation] = []


TURN_FIELDS = TurnMark.model_fields.keys() - {"conversation", "chat", "fact", "citations"}


def mark_of(turn: ChatTurn, chat: Chat, written: Change = NO_CHANGE) -> Json:
    """To be merged into a message's metadata. `written` is what the file has in place of the chat's own."""
    mark = turn.model_dump(mode="json", include=TURN_FIELDS, exclude_defaults=True)
    if turn.fact is not None:
        mark["fact"] = chat.facts[turn.fact]
    if citations := citations_in(turn.parts):
        mark["citations"] = [each.model_dump(exclude_defaults=True) for each in citations]
    if turn is chat.turns[0]:
        mark["chat"] = chat.model_dump(mode="json", include=CHAT_FIELDS, exclude_defaults=True)
        if written:
            own = chat.setup.model_dump(include=set(written.values))
            mark["chat"] |= {"written": written.values, "own": own}
    return {_KEY: {"conversation": chat.id, **mark}}


def mark_in(metadata: object) -> TurnMark | None:
    """None also if it is damaged: the message is then read like any other of that app's."""
    if not (mark := as_dict(metadata).get(_KEY)):
        return None
    try:
        return TurnMark.model_validate(mark)
    except ValidationError:
        return None
