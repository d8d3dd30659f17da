"""Messages as a file has them, before they are made into turns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any, Literal

from conversations.core.parts import File, Reasoning, Text, ToolCall
from conversations.core.vocabulary import Status
from conversations.formats.chats.marks import TurnMark

NodeRole = Literal["user", "assistant", "tool", "system"]

_SPEAKERS: dict[NodeRole, tuple[str, ...]] = {
    "user": ("user", "human"),
    "assistant": ("assistant", "gpt", "chatgpt", "model", "bot", "function_call", "tool_call"),
    "tool": ("tool", "tool_result", "tool_response", "function", "observation"),
    "system": ("system", "developer"),
}
_ROLES = {speaker: role for role, speakers in _SPEAKERS.items() for speaker in speakers}


@dataclass(frozen=True)
class Result:
    """A tool's result that has yet to be paired with its call."""

    text: str
    call_id: str = ""
    name: str = ""
    is_error: bool = False


@dataclass(frozen=True)
class Missing:
    """Something that could not be brought in as it was, such as a file that is only named."""

    notice: str


class Reworded(Text, frozen=True):
    """A text whose markup was turned into Markdown, which another release may have done otherwise."""

    own_words: tuple[str, ...]
    """The passages between the markup, by which it is known again."""


@dataclass(frozen=True)
class Written:
    """A document, in place of the tool call that wrote it."""

    text: str


Piece = Text | Reasoning | File | ToolCall | Result | Missing | Written


@dataclass(slots=True)
class Node:
    """One with no pieces is dropped, and its children move up."""

    id: str
    parent: str | None = None
    role: NodeRole = "user"
    pieces: list[Piece] = field(default_factory=list)
    model: str = ""
    created_at: datetime | None = None
    status: Status = Status.COMPLETE
    error: str = ""
    is_cut: bool = False
    """It reached the output limit, so what follows it may start in the middle of a word."""
    ends_reply: bool | None = None
    """None where the file does not say."""
    left_out: bool = False
    other_parents: tuple[str, ...] = ()
    settings: Mapping[str, Any] | None = None
    """The fields of a reply's setup that the file records."""
    mark: TurnMark | None = None
    """Set if Coppice wrote it, in which case it is exactly one turn, even an empty one."""


def role_named(speaker: object) -> NodeRole | None:
    return _ROLES.get(speaker.strip().lower()) if isinstance(speaker, str) else None


def in_a_line(nodes: Iterable[Node]) -> list[Node]:
    """Makes each the parent of the next."""
    line = list(nodes)
    for parent, child in pairwise(line):
        child.parent = parent.id
    return line


def with_results_apart(node: Node) -> list[Node]:
    """Anthropic's API has the user send tools' results. Here they belong to the reply that asked."""
    results: list[Piece] = [piece for piece in node.pieces if isinstance(piece, Result)]
    if node.role != "user" or not results:
        return [node]
    if node.mark or not any(isinstance(piece, Text) for piece in node.pieces):
        node.role = "tool"
        return [node]
    before = Node(f"{node.id}/results", node.parent, "tool", results, created_at=node.created_at)
    node.parent = before.id
    node.pieces = [piece for piece in node.pieces if not isinstance(piece, Result)]
    return [before, node]
