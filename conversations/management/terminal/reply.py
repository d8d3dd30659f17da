"""Shows one reply as it is written, and sees it through its approvals."""

import json
from functools import partial

from conversations.actions.replies import approvals, running
from conversations.core.citations import sources_of
from conversations.core.errors import Conflict
from conversations.core.parts import File, ToolCall, ToolResult, load_parts
from conversations.core.transcript import Cursor
from conversations.core.vocabulary import CYCLE_LIMIT, Approval, Status
from conversations.management.terminal.engine import PREPARING, Engine
from conversations.management.terminal.keyboard import Keyboard
from conversations.management.terminal.screen import Screen
from conversations.models import Turn, User
from conversations.queries import access

_RESULT_CHARACTERS = 200
_CUT_SHORT = {
    "length": "The reply reached its limit of tokens.",
    CYCLE_LIMIT: "The reply reached its limit of model calls.",
}


class ReplyShow:
    def __init__(self, user: User, reply: Turn, engine: Engine, screen: Screen, keyboard: Keyboard) -> None:
        self._user, self._reply = user, reply
        self._engine, self._screen, self._keyboard = engine, screen, keyboard
        self._cursor = Cursor()
        self._last_type = "text"
        self._preparing = ""

    def run(self) -> Turn:
        """Returns the reply once it has ended. Ctrl+C stops it, and ends a piped chat too."""
        try:
            self._show_output()
            while self._reply.calls_to_approve:
                self._decide(self._reply.calls_to_approve[0])
                self._show_output()
        except (KeyboardInterrupt, BrokenPipeError) as interruption:
            self._engine.act(running.request_stop, self._user, self._reply.id)
            if self._keyboard.is_piped or isinstance(interruption, BrokenPipeError):
                for _ in self._engine.output_of(self._reply):
                    pass
                raise
            self._show_output()
        self._show_ending()
        return self._reply

    def _show_output(self) -> None:
        offset = 0
        for piece in self._engine.output_of(self._reply):
            if piece[0] == PREPARING:
                self._show_preparing(piece[1])
                continue
            for part_type, text in self._cursor.advance(offset, [piece]) or []:
                self._show_piece(part_type, text)
            offset += len(piece[1])
        self._reply = access.own_turn(self._user, self._reply.id)

    def _show_preparing(self, label: str) -> None:
        if label != self._preparing:
            self._preparing = label
            self._screen.remark(label)

    def _show_piece(self, part_type: str, text: str) -> None:
        if part_type != self._last_type:
            self._screen.end_line()
        self._last_type = part_type
        if part_type == "text":
            self._screen.write(text)
        elif part_type == "reasoning":
            if self._screen.is_terminal:
                self._screen.write(text, faint=True)
        else:
            match load_parts([json.loads(text)])[0]:
                case ToolCall() as call:
                    self._screen.remark(f"Tool call: {_described(call)}")
                case ToolResult(text=result, is_error=is_error, files=files):
                    names = "".join(f" [{file.name}]" for file in files or ())
                    gist = _one_line(result)[:_RESULT_CHARACTERS] + names
                    self._screen.remark(f"Tool {'error' if is_error else 'result'}: {gist.lstrip()}")
                case File(name=name):
                    self._screen.remark(f"Picture: {name}. Open this conversation in a browser to see it.")

    def _decide(self, call: ToolCall) -> None:
        self._screen.end_line()
        approval = (
            Approval.APPROVED if self._keyboard.confirm(f"Run {_described(call)}?") else Approval.DENIED
        )
        try:
            self._engine.start(partial(approvals.decide, self._user, self._reply.id, call.id, approval))
        except Conflict:
            self._screen.remark("That call has been settled elsewhere.")

    def _show_ending(self) -> None:
        reply = self._reply
        self._screen.end_line()
        for source in sources_of(reply.parts):
            self._screen.line(_one_line(f"{source.mark or '-'} {source.title} {source.url}"))
        for notice in reply.notices:
            self._screen.remark(notice)
        if reply.status == Status.STOPPED:
            self._screen.remark("Stopped.")
        elif reply.status == Status.FAILED:
            self._screen.remark(f"The reply failed. {reply.error} /retry asks again.")
        elif ending := reply.error or _CUT_SHORT.get(reply.finish_reason):
            self._screen.remark(ending)


def _described(call: ToolCall) -> str:
    """Whole, since a person approves what they see."""
    return _one_line(f"{call.name} {call.arguments}")


def _one_line(text: str) -> str:
    return " ".join(text.split())
