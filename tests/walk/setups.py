"""The system prompt and temperature that a thread shows, and that a request had."""

import re
from typing import NamedTuple

from tests.walk.words import words_in

PROMPT, TEMPERATURE = "System prompt", "Temperature"


class Setup(NamedTuple):
    rules: list[str]
    """The system prompt's words."""
    temperature: float | None

    def changed_by(self, *changes):
        """Each has the text of some fields, by label, as a rule in the thread or a form does."""
        rules, temperature = self
        for change in changes:
            if PROMPT in change:
                rules = words_in(change[PROMPT])
            if TEMPERATURE in change:
                number = re.search(r"[\d.]+", change[TEMPERATURE])
                temperature = number and float(number[0])
        return Setup(rules, temperature)

    def below(self, turns):
        return self.changed_by(*(turn.setup for turn in turns))


def conversations_setup(system_prompt, settings):
    """The thread's first line has the system prompt. Only the dialog shows the temperature."""
    return Setup(words_in(system_prompt), settings.get("temperature"))
