"""`${NAME}` and `${NAME:-default}` in mcp.json."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import PurePath

# Some clients write ${env:NAME}.
_REFERENCE = re.compile(r"(\$?)\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}", re.ASCII)
_SHELLS = {"sh", "bash", "dash", "zsh", "ash", "ksh"}


class Variables:
    """Fills in one entry, and notes what it used and lacked."""

    def __init__(self) -> None:
        self.used: dict[str, str] = {}
        self.missing: set[str] = set()
        self.for_the_shell: dict[str, str] = {}

    def fill(self, text: str, leaving: Collection[str] = ()) -> str:
        def value_of(reference: re.Match[str]) -> str:
            escape, name, default = reference.groups()
            if escape or name in leaving:
                return reference[0].removeprefix(escape)
            if value := os.environ.get(name):
                self.used[name] = value
            elif value is None and default is None:
                self.missing.add(name)
            return value or default or ""

        return _REFERENCE.sub(value_of, text)

    def fill_arguments(self, command: str, args: Sequence[str], own_env: Collection[str]) -> tuple[str, ...]:
        """A name in the entry's own `env` is the command's to read, as mcp-remote does."""
        filled, before, is_in_shell = [], command, False
        for word in args:
            is_in_shell |= PurePath(before).name in _SHELLS
            if is_in_shell and re.fullmatch(r"-[a-z]*c", before):
                filled.append(self._leave_to_shell(word))
            else:
                filled.append(self.fill(word, leaving=own_env))
            before = word
        return tuple(filled)

    def _leave_to_shell(self, script: str) -> str:
        """A script has variables of its own, and would run a value that was pasted into it."""
        names = {name for _, name, _ in _REFERENCE.findall(script)} & os.environ.keys()
        self.for_the_shell |= {name: os.environ[name] for name in names}
        return script
