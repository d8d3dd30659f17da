"""A person's place in a tree, and what each line that they type does to it."""

import re
import shutil
from collections.abc import Callable
from functools import partial
from uuid import UUID

from conversations.actions.tree import turns
from conversations.actions.tree.growth import Added
from conversations.background.discovery import Listings
from conversations.core.errors import Invalid
from conversations.core.options import Options
from conversations.core.parts import Text
from conversations.core.vocabulary import NEVER_SENT, Role
from conversations.management.terminal.engine import Engine
from conversations.management.terminal.keyboard import Keyboard
from conversations.management.terminal.reply import ReplyShow
from conversations.management.terminal.screen import Screen
from conversations.management.terminal.tree import tree_lines
from conversations.models import Conversation, Turn, User
from conversations.presenters.setup_marks import SetupMark
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.paths import model_of_branch, path_to, steps_to
from conversations.queries.places import find_place
from conversations.queries.replies import whole_through
from conversations.queries.setups import change_on

HELP = """\
/tree          Show every branch, with a number for each turn
/fork [N]      Go on from turn N (0 is the very start), or from before your last message
/model [NAME]  Use that model from now on, or list those on offer
/retry         Ask again for the last reply
/new           Start a new conversation
quit           End the chat. So do q, exit and Ctrl+D
Ctrl+C stops a reply. To send a line that looks like a command, start it with //."""

_COMMAND = re.compile(r"/([a-z]+)(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)


class Chat:
    def __init__(self, user: User, engine: Engine, screen: Screen, keyboard: Keyboard) -> None:
        self._user, self._engine, self._screen, self._keyboard = user, engine, screen, keyboard
        self.conversation_id: UUID | None = None
        self.replies_asked_for = 0
        self.has_failures = False
        self._here: UUID | None = None
        self._model = ""
        """Chosen by the person. Without it, the branch's own model answers."""

    def open(self, conversation_id: UUID) -> None:
        end = find_place(access.own_conversation(self._user, conversation_id), None, fork=False).end
        self.conversation_id = conversation_id
        self._move_to(end)

    def choose_model(self, name: str) -> None:
        self._model = Catalogue(self._user).target(name).name

    @property
    def model(self) -> str:
        if self._model or not self.conversation_id:
            return self._model or Catalogue(self._user).default_model()
        return model_of_branch(self._conversation(), steps_to(self._here))

    def take(self, line: str) -> None:
        command = _COMMAND.fullmatch(line.strip())
        match (command[1].lower(), command[2]) if command else None:
            case None:
                self._send(
                    line[1:] if line.startswith("/") and _COMMAND.fullmatch(line[1:].strip()) else line
                )
            case ("tree", None):
                self._show_tree()
            case ("fork", number):
                self._fork(number)
            case ("model", None):
                self._list_models()
            case ("model", str(name)):
                self.choose_model(name)
                self._screen.remark(f"{self._model} answers from now on.")
            case ("retry", None):
                self._retry()
            case ("new", None):
                self.say_how_to_return()
                self.conversation_id = self._here = None
                self._screen.remark("Your next message starts a new conversation.")
            case ("help", None):
                self._screen.line(HELP)
            case _:
                raise Invalid("That is not a command, so nothing was done. /help lists them.")

    def say_how_to_return(self) -> None:
        if self.conversation_id:
            self._screen.remark(f"Saved. To go on with it, add --conversation {self.conversation_id}")

    def _send(self, text: str) -> None:
        user, parts, models = self._user, [Text(text=text)], self._models
        if self.conversation_id:
            self._ask(partial(turns.send, user, self.conversation_id, self._here, parts, models=models))
        else:
            start = partial(turns.send_in_new_conversation, uploads=(), system_prompt="", options=Options())
            self._ask(partial(start, user, parts, model=self._model))

    def _retry(self) -> None:
        if self._here is None:
            raise Invalid("There is no reply to ask for again.")
        whole = whole_through(access.own_turn(self._user, self._here))
        models = self._models or whole.last.models_to_ask
        self._ask(partial(turns.regenerate, self._user, whole.first.id, models=models))

    @property
    def _models(self) -> list[str]:
        return [self._model] if self._model else []

    def _ask(self, command: Callable[[], Added]) -> None:
        self.replies_asked_for += 1
        reply = self._engine.start(command)
        self.conversation_id, self._here = reply.conversation_id, reply.id
        ended = ReplyShow(self._user, reply, self._engine, self._screen, self._keyboard).run()
        self.has_failures |= ended.status in NEVER_SENT

    def _fork(self, number: str | None) -> None:
        conversation = self._conversation()
        if number is None:
            prompt = path_to(self._here).filter(role=Role.USER).last()
            self._move_to(prompt.parent if prompt else None)
        elif number == "0":
            self._move_to(None)
        else:
            numbered = conversation.turns.unpruned()
            turn = numbered.filter(sequence=number).first() if re.fullmatch("[0-9]{1,9}", number) else None
            if turn is None:
                raise Invalid(f"There is no turn {number}. /tree shows their numbers.")
            self._move_to(turn)

    def _move_to(self, turn: Turn | None) -> None:
        self._here = turn.id if turn else None
        place = f"follows turn {turn.sequence}: {turn.preview}" if turn else "starts again from the top."
        self._screen.remark(f"Your next message {place}")
        if turn and (own := change_on(steps_to(turn.id))).values:
            mark = SetupMark.of(own.without(own.reset), turn.conversation.setup)
            self._screen.remark(f"This branch has its own setup: {mark.summary}")

    def _show_tree(self) -> None:
        for line in tree_lines(self._conversation(), self._here, shutil.get_terminal_size().columns):
            self._screen.line(line)

    def _list_models(self) -> None:
        self._engine.wait(Listings().refresh_due())
        current = self.model
        for name in dict.fromkeys([*Catalogue(self._user).offered(), current]):
            self._screen.line(f"{'>' if name == current else ' '} {name}")

    def _conversation(self) -> Conversation:
        if self.conversation_id is None:
            raise Invalid("There is no conversation yet. Send a message first.")
        return access.own_conversation(self._user, self.conversation_id)
