"""Makes a node of one line of a Claude Code session."""

import re
from collections.abc import Iterator

from conversations.core.parts import Text, text_of
from conversations.core.text import fenced
from conversations.core.vocabulary import Status
from conversations.formats.chats.attachments import Attachments
from conversations.formats.chats.blocks import read_content
from conversations.formats.chats.markup import Change, code_in, reworded
from conversations.formats.chats.nodes import Node, Piece
from conversations.formats.chats.values import Json, as_dict, as_id, as_text, as_time

_TAG = re.compile(
    r"(?:^|(?<=>))[ \t]*+<(command-(?:name|message|args)"
    r"|(?:local-command|bash)-(?:input|stdout|stderr|caveat)"
    r"|system-reminder|ide_opened_file|ide_selection)>(.*?)(?:(</\1>)[ \t]*\n*|\Z)",
    re.DOTALL | re.MULTILINE,
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_INTERRUPTIONS = ("[Request interrupted by user]", "[Request interrupted by user for tool use]")


def node_of(entry: Json, files: Attachments) -> Node:
    """One that only keeps the app's books has no pieces."""
    node = Node(as_id(entry.get("uuid")), created_at=as_time(entry.get("timestamp")), ends_reply=False)
    message, attachment = as_dict(entry.get("message")), as_dict(entry.get("attachment"))
    if entry.get("isMeta"):
        return node
    if entry.get("type") == "assistant":
        _fill_reply(node, entry, read_content(message.get("content"), files))
    elif entry.get("type") == "user":
        _fill_prompt(node, read_content(message.get("content"), files))
        node.role = "system" if entry.get("isCompactSummary") else "user"
    elif attachment.get("type") == "queued_command":
        # It was typed while a reply was running.
        _fill_prompt(node, read_content(attachment.get("prompt"), files))
    return node


def _fill_reply(node: Node, entry: Json, pieces: list[Piece]) -> None:
    message = as_dict(entry.get("message"))
    node.role = "assistant"
    if entry.get("isApiErrorMessage"):
        said = text_of([piece for piece in pieces if isinstance(piece, Text)])
        node.status, node.error = Status.FAILED, said or "The reply failed."
    elif message.get("model") != "<synthetic>":
        node.pieces, node.model = pieces, as_text(message.get("model"))


def _fill_prompt(node: Node, pieces: list[Piece]) -> None:
    for piece in pieces:
        if not isinstance(piece, Text):
            node.pieces.append(piece)
        elif piece.text in _INTERRUPTIONS:
            node.status = Status.STOPPED
        else:
            typed = reworded(piece.text, _as_typed(piece.text))
            if typed.text.strip():
                node.pieces.append(typed.model_copy(update={"text": typed.text.rstrip()}))


def _as_typed(text: str) -> Iterator[Change]:
    """Commands and their output are shown as in the terminal, which hides what the app told the model."""
    is_code = code_in(text)
    for tag in _TAG.finditer(text):
        name, body = tag[1], _COLOUR.sub("", tag[2]).strip()
        if not tag[3] or is_code(tag.start()):
            continue
        if name.endswith(("stdout", "stderr")):
            shown = f"{fenced(body)}\n" if body else ""
        else:
            shown = {"command-name": f"{body} ", "command-args": body, "bash-input": f"! {body}"}.get(
                name, ""
            )
        yield tag.start(), tag.end(), shown
