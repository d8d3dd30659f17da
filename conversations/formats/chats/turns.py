"""Makes one turn of the nodes that were shown as one message."""

from collections.abc import Sequence

from conversations.core.citations import with_citations
from conversations.core.parts import File, Part, Reasoning, Text, ToolCall
from conversations.core.seams import join_cut
from conversations.core.vocabulary import UNFINISHED, Role, Status
from conversations.formats.chats.chat import ChatTurn
from conversations.formats.chats.cycles import in_cycles
from conversations.formats.chats.marks import TURN_FIELDS
from conversations.formats.chats.nodes import Missing, Node, Piece, Result, Reworded, Written

_ROLES = {"user": Role.USER, "assistant": Role.ASSISTANT, "tool": Role.ASSISTANT, "system": Role.NOTE}
# Each join reads all the text above it, so the work would otherwise grow as a square.
_MOST_JOINS = 50


def is_blank(piece: Piece) -> bool:
    return isinstance(piece, Text | Reasoning) and not piece.text.strip()


def continues_reply(node: Node, parent: Node) -> bool:
    if node.mark or parent.mark or not _ROLES[node.role] == _ROLES[parent.role] == Role.ASSISTANT:
        return False
    if node.role == "tool" or parent.role == "tool":
        return True
    if parent.ends_reply is not None:
        return not parent.ends_reply
    # Two messages that both only speak are two replies.
    return not (_only_speaks(parent) and any(isinstance(piece, Text) for piece in node.pieces))


def _only_speaks(node: Node) -> bool:
    kinds = {type(piece) for piece in node.pieces}
    return kinds.isdisjoint((ToolCall, Written)) and kinds != {Reasoning}


def own_words_of(pieces: Sequence[Piece]) -> list[str]:
    texts = (piece for piece in pieces if isinstance(piece, Text))
    return [
        each for text in texts for each in (text.own_words if isinstance(text, Reworded) else [text.text])
    ]


def is_reworded(pieces: Sequence[Piece]) -> bool:
    """A message that is only a file gets a text of ours whenever the file does not come with it."""
    kinds = set(map(type, pieces))
    return bool(kinds & {Reworded, Written} or (Text not in kinds and kinds & {File, Missing}))


def make_turn(nodes: Sequence[Node], parent: str | None) -> ChatTurn:
    """It takes the last node's id, as replies that fork halfway share their first."""
    last = nodes[-1]
    role = last.mark.role if last.mark else _ROLES[last.role]
    pieces = _joined_pieces(nodes)
    notices = [piece.notice for piece in pieces if isinstance(piece, Missing)]
    parts = _parts(pieces, role)
    if last.mark:
        fields = {name: getattr(last.mark, name) for name in TURN_FIELDS}
        fields |= {"id": last.id, "parent": parent, "notices": last.mark.notices + notices}
        if last.mark.status in UNFINISHED:
            fields["status"] = Status.STOPPED
        return ChatTurn(**fields, parts=with_citations(parts, last.mark.citations))
    if notices and not parts:
        parts, notices = [Text(text="\n\n".join(f"[{notice}]" for notice in notices))], []
    is_reply = role == Role.ASSISTANT
    return ChatTurn(
        id=last.id,
        parent=parent,
        role=role,
        parts=_in_paragraphs(parts) if is_reply else parts,
        left_out=last.left_out,
        status=last.status if is_reply else Status.COMPLETE,
        error=last.error if is_reply else "",
        finish_reason="length" if is_reply and last.is_cut else "",
        model=next((node.model for node in reversed(nodes) if node.model), "") if is_reply else "",
        created_at=next((node.created_at for node in nodes if node.created_at), None),
        notices=notices,
        # Given, as pydantic would otherwise copy each default, which takes half of the time.
        sources=[],
        approvals={},
        cycles=[],
    )


def _joined_pieces(nodes: Sequence[Node]) -> list[Piece]:
    pieces: list[Piece] = []
    cut = None
    joins = 0
    for node in nodes:
        own = list(node.pieces)
        if isinstance(cut, Text) and own and isinstance(own[0], Text) and joins < _MOST_JOINS:
            joins += 1
            pieces.pop()
            own[0] = Text(text=join_cut(cut.text, own[0].text, is_whole=not node.is_cut))
        pieces += own
        cut = own[-1] if own and node.is_cut else None
    return pieces


def _parts(pieces: Sequence[Piece], role: Role) -> list[Part]:
    present = [
        Text(text=piece.text) if isinstance(piece, Reworded | Written) else piece
        for piece in pieces
        if not (isinstance(piece, Missing) or (isinstance(piece, Written) and not piece.text))
    ]
    if role == Role.ASSISTANT:
        return in_cycles(present)
    return [piece if isinstance(piece, Text | File) else _as_text(piece) for piece in present]


def _in_paragraphs(parts: list[Part]) -> list[Part]:
    """A page runs a reply's neighbouring texts together, as a stream cuts them anywhere. These are whole."""
    if len(parts) == 1:
        return parts
    runs: list[list[Part]] = []
    prose: list[Part] = []
    for part in parts:
        if prose and isinstance(part, Text | Reasoning) and part.type == prose[0].type:
            prose.append(part)
            continue
        runs.append([part])
        if not isinstance(part, File):
            prose = runs[-1]
    return [_as_one(run) if len(run) > 1 else run[0] for run in runs]


def _as_one(run: list[Part]) -> Part:
    text = "\n\n".join(part.text for part in run if isinstance(part, Text | Reasoning))
    return run[0].model_copy(update={"text": text})


def _as_text(piece: Reasoning | ToolCall | Result) -> Text:
    """Only a reply may reason or use tools."""
    return Text(text=f"{piece.name}({piece.arguments})" if isinstance(piece, ToolCall) else piece.text)
