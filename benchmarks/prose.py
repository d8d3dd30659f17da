"""Seeded text that does not repeat itself, so that no cache or compressor flatters a result."""

import random
import re
import string
from collections.abc import Iterator
from itertools import accumulate, chain, islice

VOCABULARY, IDEOGRAPHS = 50_000, 3000
FIRST_WORD, LAST_WORD = "Alpha", "Omega"


class Language:
    """Made-up words with the frequencies of real ones (Zipf's law), commonest first."""

    def __init__(self) -> None:
        self._chance = random.Random(1)
        made = dict.fromkeys(self._word(min(2 + rank // 20, 9)) for rank in range(VOCABULARY * 2))
        self.words = list(made)[:VOCABULARY]
        self.ideographs = [chr(0x4E00 + rank) for rank in range(IDEOGRAPHS)]
        self._weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def text(self, length: int) -> str:
        """One text in 20 is Chinese, and one in 10 has an identifier."""
        kind = self._chance.random()
        if kind < 0.05:
            weights = self._weights[:IDEOGRAPHS]
            return "".join(self._chance.choices(self.ideographs, cum_weights=weights, k=length))
        words = self._some(length)
        return " ".join(words) + (f" get{words[0].title()}Name()" if kind > 0.9 else ".")

    def reply(self, shape: str, count: int) -> list[str]:
        """That many tokens of `prose`, which is varied markdown, or of `code`, which is one block."""
        opening, pieces, closing = {
            "prose": (f"{FIRST_WORD} ", self._markdown(), f"\n\n{LAST_WORD}"),
            "greeting": ("Hello ", self._markdown(), "."),
            "code": (f"{FIRST_WORD}\n\n```python\n", self._python(), f"\n```\n\n{LAST_WORD}"),
        }[shape]
        tokens = chain.from_iterable(re.findall(r"\s*\S{1,8}|\s+", piece) for piece in pieces)
        return [opening, *islice(tokens, count - 2), closing]

    def _word(self, longest: int) -> str:
        return "".join(self._chance.choices(string.ascii_lowercase, k=self._chance.randint(2, longest)))

    def _some(self, count: int) -> list[str]:
        return self._chance.choices(self.words, cum_weights=self._weights, k=count)

    def _sentence(self) -> str:
        words = self._some(self._chance.randint(6, 22))
        mark = self._chance.choice(["**", "*", "`", "", "", "", "", ""])
        words[3] = f"{mark}{words[3]}{mark}"
        return " ".join(words).capitalize() + "."

    def _markdown(self) -> Iterator[str]:
        while True:
            kind, count = self._chance.random(), self._chance.randint(2, 6)
            if kind < 0.7:
                yield " ".join(self._sentence() for _ in range(count)) + "\n\n"
            elif kind < 0.85:
                yield "".join(f"- {self._sentence()}\n" for _ in range(count)) + "\n"
            else:
                yield f"## {' '.join(self._some(count)).capitalize()}\n\n"

    def _python(self) -> Iterator[str]:
        while True:
            name, first, second, *remark = self._some(9)
            yield f"def {name}_{first}({first}, {second}_count=0):\n    # {' '.join(remark)}\n"
            for _ in range(self._chance.randint(1, 6)):
                target, method, key = self._some(3)
                yield f'    {target} = {first}.{method}("{key}", {self._chance.randrange(1000)})\n'
            yield f"    return {target} if {second}_count else None\n\n"
