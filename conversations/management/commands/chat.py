import os
import signal
import sys
from argparse import ArgumentParser
from contextlib import suppress
from itertools import islice
from typing import Any
from uuid import UUID

from django.core.management import CommandError

from conversations.core.errors import CoppiceError
from conversations.management.base import CoppiceCommand, user_named
from conversations.management.terminal.chat import Chat
from conversations.management.terminal.engine import Engine
from conversations.management.terminal.keyboard import Keyboard
from conversations.management.terminal.screen import Screen
from conversations.management.terminal.unread import unread_lines

PIPED_MAX_TURNS = 50
# Blank lines and commands are not turns, so an endless pipe of them needs a limit of its own.
PIPED_MAX_IDLE_LINES = 1000
_QUIT_WORDS = ("quit", "q", "exit")


class Command(CoppiceCommand):
    help = "Chats in the terminal, in the same stored conversations as the web page."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", required=True, metavar="NAME", help="whose conversation it is")
        parser.add_argument("--model", help="as <connection>/<model id>")
        parser.add_argument("--conversation", type=UUID, metavar="ID", help="go on with this one")
        parser.add_argument(
            "--max-turns",
            type=int,
            metavar="N",
            help=f"end after N replies (by default {PIPED_MAX_TURNS} when input is piped)",
        )

    def handle(
        self, user: str, model: str | None, conversation: UUID | None, max_turns: int | None, **_: Any
    ) -> None:
        if max_turns is not None and max_turns < 1:
            raise CommandError("--max-turns must be at least 1.")
        if sys.stdin is None or sys.stdout is None:
            raise CommandError("Standard input or output is closed. The chat needs both.")
        screen = Screen(sys.stdout, sys.stderr)
        keyboard = Keyboard(screen)
        for ending in (signal.SIGTERM, signal.SIGHUP):
            # Leaves through the engine, which saves a reply that is under way.
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
        try:
            with Engine() as engine:
                chat = Chat(user_named(user), engine, screen, keyboard)
                if model:
                    chat.choose_model(model)
                if conversation:
                    chat.open(conversation)
                _converse(
                    chat, screen, keyboard, max_turns or (PIPED_MAX_TURNS if keyboard.is_piped else None)
                )
                chat.say_how_to_return()
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            # Python flushes standard output as it exits, and would report the broken pipe again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(128 + signal.SIGPIPE)
        if keyboard.is_piped and chat.has_failures:
            sys.exit(1)


def _converse(chat: Chat, screen: Screen, keyboard: Keyboard, max_turns: int | None) -> None:
    if not keyboard.is_piped:
        screen.remark(f"Chatting with {chat.model}. /help lists the commands, and quit ends the chat.")
    idle_lines = 0
    while chat.replies_asked_for != max_turns:
        line = keyboard.read_message()
        if line is None:
            return
        if _is_quit(line):
            _name_unread_input(chat, screen, keyboard, was_asked_to_end=True)
            return
        replies_before = chat.replies_asked_for
        try:
            if line.strip():
                chat.take(line)
        except CoppiceError as error:
            screen.remark(str(error))
            chat.has_failures = True
        idle_lines = idle_lines + 1 if chat.replies_asked_for == replies_before else 0
        if keyboard.is_piped and idle_lines == PIPED_MAX_IDLE_LINES:
            screen.remark(f"Ended after {idle_lines:,} lines with no message.")
            break
    else:
        screen.remark(f"Ended at the limit of {max_turns} (--max-turns).")
    _name_unread_input(chat, screen, keyboard, was_asked_to_end=False)


def _is_quit(line: str) -> bool:
    return line.strip().lower().removeprefix("/") in _QUIT_WORDS


def _name_unread_input(chat: Chat, screen: Screen, keyboard: Keyboard, was_asked_to_end: bool) -> None:
    if keyboard.is_piped and _has_unread_input(was_asked_to_end):
        last = keyboard.piped_lines
        cause = f"Line {last:,} ended the chat, so the" if was_asked_to_end else "The"
        screen.remark(f"{cause} input from line {last + 1:,} on was not sent.")
        chat.has_failures = True


def _has_unread_input(was_asked_to_end: bool) -> bool:
    """Where the input neither ends nor has a message, only a word such as quit shows that none will come."""
    lines = unread_lines()
    with suppress(TimeoutError):
        for line in islice(lines, PIPED_MAX_IDLE_LINES):
            if _is_quit(line):
                was_asked_to_end = True
            elif line.strip():
                return True
        if next(lines, None) is None:
            return False
    return not was_asked_to_end
