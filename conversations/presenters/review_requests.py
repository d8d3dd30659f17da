"""Tells a reviewer what the replies on a page were sent, which today's settings and marks may not show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils.text import Truncator

from conversations.context.budget import Selection
from conversations.core.text import counted
from conversations.core.vocabulary import Role
from conversations.models import Conversation, RequestRecord, Turn
from conversations.presenters.setup_marks import SetupMark

_MOST_NAMED = 3


@dataclass(frozen=True)
class ShownPrompt:
    heading: str
    text: str


class WhatWasSent:
    def __init__(
        self,
        conversation: Conversation,
        path: Sequence[UUID],
        turns: Sequence[Turn],
        marks: Mapping[UUID, SetupMark],
    ) -> None:
        """`marks` are those of the path down to the last of the turns."""
        records = RequestRecord.objects.filter(reply__in=turns).select_related("system_prompt")
        self._records = {record.reply_id: record for record in records}
        self._selections = {
            key: Selection.model_validate(each.selection) for key, each in self._records.items()
        }
        named = {
            depth
            for selection in self._selections.values()
            for depth in (*selection.unsent[:_MOST_NAMED], *selection.pinned[:_MOST_NAMED])
        }
        on_path = [turn_id for depth, turn_id in enumerate(path) if depth in named]
        self._previews = dict(conversation.turns.filter(pk__in=on_path).values_list("depth", "preview"))
        self._prompts: dict[UUID, ShownPrompt] = {}
        """By the turn that begins the first exchange to have it."""
        setups = [conversation.setup, *(mark.after for mark in marks.values())]
        latest, now = self._find_prompts(turns, marks), setups[-1].whole_prompt
        self.present_prompt = ShownPrompt("System prompt for new messages", now) if now != latest else None

    def prompts_above(self, pieces: Sequence[Turn]) -> list[ShownPrompt]:
        return [self._prompts[piece.id] for piece in pieces if piece.id in self._prompts]

    def omissions_of(self, reply: Turn) -> list[str]:
        if reply.id not in self._records:
            return []
        selection, sentences = self._selections[reply.id], []
        if selection.cut:
            how = "only a summary of" if self._records[reply.id].summary_id else "without"
            pinned = f", but with {self._named(selection.pinned)} (always sent)" if selection.pinned else ""
            sentences.append(f"It was sent {how} the first {counted(selection.cut, 'turn')}{pinned}.")
        if selection.unsent:
            sentences.append(f"Left out of its request: {self._named(selection.unsent)}.")
        return sentences

    def _find_prompts(self, turns: Sequence[Turn], marks: Mapping[UUID, SetupMark]) -> str:
        """Returns the last."""
        latest, has_replied = "", False
        for before, turn in zip([None, *turns], turns, strict=False):
            mark = marks.get(turn.id)
            # A mark shows the new prompt itself, but nobody's personal instructions.
            if mark and "system_prompt" in mark.names and (has_replied or not mark.after.instructions):
                latest = mark.after.whole_prompt
            if record := self._records.get(turn.id):
                text = record.system_prompt.whole if record.system_prompt else ""
                if text != latest:
                    start = before if before and before.role == Role.USER else turn
                    heading = "System prompt from here on" if has_replied else "System prompt"
                    self._prompts[start.id] = ShownPrompt(heading, text)
                latest, has_replied = text, True
        return latest

    def _named(self, depths: Sequence[int]) -> str:
        names = [f"“{Truncator(self._previews.get(depth, '')).chars(40)}”" for depth in depths[:_MOST_NAMED]]
        more = len(depths) - len(names)
        return ", ".join(names) + (f" and {more:,} more" if more else "")
