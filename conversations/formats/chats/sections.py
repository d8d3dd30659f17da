"""Lays a tree out as a document: the selected branch whole, then each other one from where it forks."""

from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import count

from conversations.core.reply import Whole, continues, ending_of, redaction_of, wholes_of
from conversations.core.setup_change import folded
from conversations.core.vocabulary import Role
from conversations.formats.chats.chat import Chat, ChatTurn


@dataclass(frozen=True)
class Section:
    heading: str
    follows: int | None
    """The number of the turn above its first one."""
    turns: list[tuple[int, ChatTurn]]
    """Each with its number in the document."""


def sections_of(chat: Chat) -> list[Section]:
    children: dict[str | None, list[ChatTurn]] = defaultdict(list)
    for turn in chat.turns:
        children[turn.parent].append(turn)
    preferred = _preferred_ids(chat)
    names = {label.tip: label.name or "main line" for label in reversed(chat.labels)}
    numbers: dict[str | None, int] = {}
    by_id: dict[str | None, ChatTurn] = {turn.id: turn for turn in chat.turns}
    counter = count(1)
    sections: list[Section] = []
    forks = deque(sorted(children[None], key=lambda turn: turn.id not in preferred))
    while forks:
        run = [forks.popleft()]
        while below := sorted(children[run[-1].id], key=lambda turn: turn.id not in preferred):
            # A marked branch ends at its mark, and none goes on in a side question.
            is_marked = run[-1].id in names
            onward = next(
                (each for each in below if not (each.starts_branch and (each.quote or is_marked))), None
            )
            forks += (each for each in below if each is not onward)
            if onward is None:
                break
            run.append(onward)
        # A branch that leaves a reply part-way shows that reply as it has it.
        while (above := by_id.get(run[0].parent)) and (continues(above, run[0]) or above.id not in numbers):
            run.insert(0, above)
        numbered = [(next(counter), as_one(whole)) for whole in wholes_of(run)]
        numbers = {turn.id: number for number, turn in numbered} | numbers
        name = next((f": {names[turn.id]}" for turn in reversed(run) if turn.id in names), "")
        sections.append(Section(f"Branch {len(sections) + 1}{name}", numbers.get(run[0].parent), numbered))
    return sections


def as_one(whole: Whole[ChatTurn]) -> ChatTurn:
    """Under the id of its last piece, which also says how it ended."""
    pieces = whole.pieces
    if len(pieces) == 1:
        return whole.last
    return whole.last.model_copy(
        update={
            "parent": whole.first.parent,
            "parts": whole.parts,
            "model": ", ".join(dict.fromkeys(piece.model for piece in pieces if piece.model)),
            "notices": list(dict.fromkeys(notice for piece in pieces for notice in piece.notices)),
            "written_by_user": any(piece.written_by_user for piece in pieces),
            "setup": folded(piece.setup for piece in pieces if piece.setup) or None,
            "instruction": next((piece.instruction for piece in pieces if piece.instruction), ""),
            "is_carried": any(piece.is_carried for piece in pieces),
            "redaction": redaction_of(piece.redaction for piece in pieces),
        }
    )


def remarks_on(turn: ChatTurn) -> list[str]:
    """What keeps a turn from passing as complete."""
    return list(filter(None, [ending_of(turn), *turn.notices]))


def speaker_of(turn: ChatTurn) -> str:
    if turn.role != Role.ASSISTANT:
        return turn.role.capitalize()
    return "Assistant, written by the user" if turn.written_by_user else turn.model or "Assistant"


def _preferred_ids(chat: Chat) -> set[str | None]:
    choices = {turn.id: turn.chosen_child for turn in chat.turns}
    parents = {turn.id: turn.parent for turn in chat.turns}
    step, root = chat.selected, None
    while step:
        if parent := parents[step]:
            choices[parent] = step
        step, root = parent, step
    return {root, *choices.values()}
