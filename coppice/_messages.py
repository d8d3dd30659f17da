"""A turn as a value, and the loose forms in which a caller may write one."""

import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, Self, get_args
from uuid import uuid4

from coppice._parts import Citation, File, Part, Text
from coppice._setups import Setup

Role = Literal["user", "assistant", "note"]
Content = str | os.PathLike[str] | Part


def new_id() -> str:
    return str(uuid4())


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Message:
    """One turn. A reply holds all its tool calls and their results, so no slice can part them.

    Two messages are equal when their roles and parts are.
    """

    role: Role
    parts: tuple[Part, ...]
    _: KW_ONLY
    id: str = field(default_factory=new_id, compare=False, repr=False)
    conversation_id: str | None = field(default=None, compare=False, repr=False)
    """Set on a message that came from a server, whose `id` is then its turn's."""
    status: str = field(default="complete", compare=False, repr=False)
    model: str | None = field(default=None, compare=False, repr=False)
    setup: Setup | None = field(default=None, compare=False, repr=False)
    """What changes in its branch's setup from here on."""
    instruction: str | None = field(default=None, compare=False, repr=False)
    """What this take was asked to do differently."""
    carried: bool = field(default=False, compare=False, repr=False)
    """It was written before an edit above it."""
    created_at: datetime = field(default_factory=now, compare=False, repr=False)
    metadata: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """ThreadJSON's own. It is never sent to a server."""

    def __post_init__(self) -> None:
        check_role(self.role)
        given = [self.parts] if isinstance(self.parts, str) else self.parts
        object.__setattr__(self, "parts", tuple(map(_as_part, given)))

    @classmethod
    def user(cls, *content: Content) -> Self:
        """A string is text. A `Path` is a file to attach, and is read now."""
        return cls("user", tuple(map(_as_part, content)))

    @classmethod
    def assistant(cls, *content: Content) -> Self:
        return cls("assistant", tuple(map(_as_part, content)))

    @property
    def text(self) -> str:
        """What the speaker said, without reasoning."""
        return "\n\n".join(part.text for part in self.parts if isinstance(part, Text) and part.text)

    @property
    def citations(self) -> list[Citation]:
        return [each for part in self.parts if isinstance(part, Text) for each in part.citations]

    @property
    def files(self) -> list[File]:
        return [part for part in self.parts if isinstance(part, File)]


MessageLike = Message | str | Mapping[str, Any]


def check_role(role: str) -> None:
    if role not in get_args(Role):
        advice = " Give a system prompt as system_prompt." if role == "system" else ""
        raise ValueError(f"A role is user, assistant or note, not {role!r}.{advice}")


def as_message(given: MessageLike) -> Message:
    if isinstance(given, Message):
        return given
    if isinstance(given, str):
        return Message.user(given)
    if not isinstance(given, Mapping):
        raise TypeError(f"A message is a Message, a string or a dict, not {type(given).__name__}.")
    if given.keys() != {"role", "content"}:
        raise ValueError(f"A dict for a message has the keys role and content. This has {list(given)}.")
    content = given["content"]
    return Message(given["role"], tuple(content) if isinstance(content, list | tuple) else (content,))


def _as_part(content: Content) -> Part:
    if isinstance(content, str):
        return Text(content)
    if isinstance(content, os.PathLike):
        return File.from_path(content)
    if not isinstance(content, Part):
        raise TypeError(
            f"A message holds strings, Paths, Files and other parts, not {type(content).__name__}."
        )
    return content
