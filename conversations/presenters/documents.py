"""A conversation as something to read or hand on: whole, or only its replies."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from conversations.core.parts import Part, Text, files_of
from conversations.core.vocabulary import Role
from conversations.formats.chats.chat import Chat, ChatTurn
from conversations.formats.chats.sections import Section, sections_of
from conversations.formats.chats.setups import changes_through
from conversations.presenters.setup_marks import SetupMark

CARRIED = "written before an edit"


def title_of(chat: Chat, *, replies_only: bool) -> str:
    return "Replies" if replies_only and not (chat.title and chat.findings.is_title_chosen) else chat.title


@dataclass(frozen=True)
class Document:
    title: str
    system_prompt: str
    sections: list[Section]
    replies_only: bool = False
    marks: Mapping[int, SetupMark] = field(default_factory=dict)
    """By the number of each turn at which the setup changes."""
    shows_prompts: bool = True
    """Whether a mark may quote a system prompt."""

    @classmethod
    def of(cls, chat: Chat, *, replies_only: bool = False) -> Self:
        if not replies_only:
            sections, prompt = sections_of(chat), chat.system_prompt
            marks = _marks_in(chat, sections)
            if len(sections) == 1:
                # A lone branch must not be headed by a prompt that none of its replies had.
                prompt = _lift_opening_prompt(sections[0], marks, prompt)
            return cls(chat.title or "New chat", prompt, sections, marks=marks)
        sections = [each for each in map(_only_replies, sections_of(chat)) if each.turns]
        return cls(title_of(chat, replies_only=True), "", sections, replies_only).without_working()

    @property
    def has_branches(self) -> bool:
        return len(self.sections) > 1

    def without_working(self) -> Self:
        """Only what was said and shown: no system prompt, reasoning or tool calls."""
        sections = [
            replace(section, turns=[(number, _said(turn)) for number, turn in section.turns])
            for section in self.sections
        ]
        return replace(self, system_prompt="", sections=sections, shows_prompts=False)

    def change_at(self, number: int) -> str:
        """A line on how the setup changes there, which does not quote a system prompt."""
        if (mark := self.marks.get(number)) is None:
            return ""
        if not mark.after.system_prompt or "system_prompt" not in set(mark.names) - set(mark.reset):
            return f"From here: {mark.summary}"
        return ", ".join(filter(None, ["From here: another system prompt", _without_prompt(mark).summary]))


def _lift_opening_prompt(section: Section, marks: dict[int, SetupMark], system_prompt: str) -> str:
    """The system prompt of its first reply, which is taken out of the marks down to there."""
    for number, turn in section.turns:
        if mark := marks.pop(number, None):
            system_prompt = mark.after.system_prompt
            marks |= {number: rest} if (rest := _without_prompt(mark)).names else {}
        if turn.role == Role.ASSISTANT:
            break
    return system_prompt


def _without_prompt(mark: SetupMark) -> SetupMark:
    return replace(mark, names=tuple(name for name in mark.names if name != "system_prompt"))


def _marks_in(chat: Chat, sections: list[Section]) -> dict[int, SetupMark]:
    changes, own = changes_through(chat), chat.setup
    turns = (each for section in sections for each in section.turns)
    return {
        number: SetupMark.of(turn.setup, own, changes[turn.parent]) for number, turn in turns if turn.setup
    }


def _only_replies(section: Section) -> Section:
    bare = {"instruction": "", "is_carried": False}
    replies = [
        (number, turn.model_copy(update=bare))
        for number, turn in section.turns
        if turn.role == Role.ASSISTANT
    ]
    return replace(section, follows=None, turns=replies)


def _said(turn: ChatTurn) -> ChatTurn:
    said: list[Part] = []
    for part in turn.parts:
        if kept := [part] if isinstance(part, Text) else files_of([part]):
            said += kept
        elif said and isinstance(last := said[-1], Text):
            # A page would run it into the next text.
            said[-1] = last.model_copy(update={"text": f"{last.text}\n\n"})
    return turn.model_copy(update={"parts": said})
