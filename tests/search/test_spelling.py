import random

from conversations.search.terms import runs, spell_out

PIECES = [
    *"aZq09 \n\t_.,+#-=:*'\x01",
    " ",
    " ",
    "the ",
    "Word",
    "getName",
    "C++",
    "x" * 70,
    "é",
    "\u0301",
    "日本",
    "🌳",
    "ולבית",
    "بالكتاب",
]


def test_the_quick_spelling_has_the_runs_that_reading_word_by_word_gives():
    chance = random.Random(5)
    for _ in range(3000):
        text = "".join(chance.choices(PIECES, k=chance.randrange(14)))
        expected = {" ".join(token.term for token in run) for run in runs(text) if run}
        assert set(filter(None, spell_out(text)[1:-1].split("  "))) == expected, repr(text)
