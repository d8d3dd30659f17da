"""Everything that is typed or answered is one word that nothing else has, such as `ask007`."""

import itertools
import re
from collections import defaultdict

PROMPT_KINDS = ("ask", "question", "note")
_WORD = re.compile(rf"(?:{'|'.join(PROMPT_KINDS)}|reply|more|rewrite|fact|rule|wish|name|title)\d\d\d")


def words_in(text):
    return _WORD.findall(text)


def starts_with(words, start):
    return words[: len(start)] == start


class Words:
    def __init__(self):
        self._counts = defaultdict(lambda: itertools.count(1))

    def new(self, kind):
        return f"{kind}{next(self._counts[kind]):03}"
