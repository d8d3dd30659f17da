"""Everything that the terminal chat reads, from a person or from a pipe."""

import sys
from contextlib import suppress
from io import TextIOWrapper

from django.conf import settings
from django.core.management import CommandError

from conversations.management.terminal.screen import Screen, printable


class Keyboard:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self.is_piped = not sys.stdin.isatty()
        self.piped_lines = 0
        if isinstance(sys.stdin, TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")
        if not self.is_piped:
            _turn_on_line_editing()

    def read_message(self) -> str | None:
        """None at the end of the input."""
        if self.is_piped:
            self.piped_lines += 1
            return _read_piped()
        try:
            return self._ask("> ")
        except KeyboardInterrupt:
            self._screen.remark("")
            return None

    def _ask(self, prompt: str) -> str | None:
        try:
            if self._screen.is_terminal:
                return input(printable(prompt))
            # `input` would put the prompt among the replies.
            print(printable(prompt), end="", file=sys.stderr, flush=True)
            return input()
        except EOFError:
            self._screen.remark("")
            return None

    def confirm(self, question: str) -> bool:
        """A piped line was written before the question was, so it is never taken for an answer."""
        return not self.is_piped and (self._ask(f"{question} [y/N] ") or "").strip().lower() in ("y", "yes")


def _read_piped() -> str | None:
    most = settings.MAX_MESSAGE_BYTES
    line = sys.stdin.readline(most + len("\r\n"))
    text = line.rstrip("\r\n")
    if len(text) > most:
        raise CommandError(f"A line is longer than the limit of {most:,} bytes (COPPICE_MAX_MESSAGE_BYTES).")
    return text.removeprefix("\N{BYTE ORDER MARK}") if line else None


def _turn_on_line_editing() -> None:
    with suppress(ImportError):
        import readline

        if "libedit" not in (readline.__doc__ or ""):
            # Several pasted lines are then one message.
            readline.parse_and_bind("set enable-bracketed-paste on")
