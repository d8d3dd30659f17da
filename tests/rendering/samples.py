"""Replies like a model's, made from a seed."""

from random import Random

WORDS = ["the", "train", "leaves", "Porto", "at", "nine,", "and", "arrives", "rested.", "café", "42", "東京"]
MARKED = [
    "**two words**",
    "*aside*",
    "`a | b`",
    "[the map](https://example.com/map)",
    "https://example.com/a_b",
    "$x^2$",
    r"\(a + b\)",
    "List<String>",
    "~~gone~~",
    "&amp;",
    "2*3*4",
    "1~2",
    "H<sub>2</sub>O",
    "claim[^1]",
    r"\ce{H2O}",
    "نظام جيد",
]
CODE_LINES = [
    "def total(fares):",
    "    return sum(fares) * 2  # for two",
    "",
    'print("<b>", 1 < 2)',
    '    """Adds up.\n\n    - not a list\n    """',
]


def sentence(random: Random, words: int) -> str:
    rest = (random.choice(MARKED if random.random() < 0.1 else WORDS) for _ in range(words))
    return " ".join(["Then", *rest])


def paragraph(random: Random, size: int) -> str:
    return sentence(random, 8 * size)


def chinese(random: Random, size: int) -> str:
    return "".join("火车从里斯本出发"[: random.randint(4, 8)] * 3 + "。" for _ in range(size))


def lines(random: Random, size: int) -> str:
    return "\n".join(sentence(random, 7) for _ in range(size))


def code(random: Random, size: int) -> str:
    return "\n".join(["```python", *random.choices(CODE_LINES, k=size), "```"])


def table(random: Random, size: int) -> str:
    rows = (f"| {sentence(random, 4)} | {number} |" for number in range(size))
    return "\n".join(["| Leg | Fare |", "|:--|--:|", *rows])


def bullets(random: Random, size: int) -> str:
    return "\n".join(f"- {random.choice(['', '[ ] ', '[x] '])}{sentence(random, 6)}" for _ in range(size))


def steps(random: Random, size: int) -> str:
    return "\n\n".join(f"{number + 3}. {sentence(random, 6)}" for number in range(size))


def quote(random: Random, size: int) -> str:
    return "\n>\n".join(f"> {sentence(random, 7)}" for _ in range(size))


def formula(random: Random, size: int) -> str:
    opener, closer = random.choice([("$$", "$$"), (r"\[", r"\]")])
    return "\n".join([opener, "a", "=", *random.choices(["- b", "+ c^2"], k=size), closer])


def heading(random: Random, size: int) -> str:
    return random.choice([f"## {sentence(random, 3)}", "Title\n=====", "---", "<think>"])


def examples(random: Random, size: int) -> str:
    inner = (f"{sentence(random, 3)}\n{code(random, random.choice([1, 9]))}" for _ in range(size // 4 + 1))
    return "\n".join(["```markdown", *inner, "```"])


def details(random: Random, size: int) -> str:
    return f"<details>\n<summary>{sentence(random, 2)}</summary>\n\n{steps(random, size)}\n</details>"


def alert(random: Random, size: int) -> str:
    return f"> [!WARNING]\n{quote(random, size)}"


def notes(random: Random, size: int) -> str:
    return "\n".join(f"[^{number + 1}]: {sentence(random, 4)}" for number in range(size))


def in_item(markdown: str) -> str:
    return "1. First:\n   " + markdown.replace("\n", "\n   ")


def in_quote(markdown: str) -> str:
    return "> " + markdown.replace("\n", "\n> ")


LONG_BLOCKS = [paragraph, chinese, lines, code, table, bullets, steps, quote]


def reply(random: Random, blocks: int = 6) -> str:
    def block() -> str:
        kinds = [*LONG_BLOCKS, formula, heading, examples, details, alert, notes]
        markdown = random.choice(kinds)(random, random.choice([1, 3, 14]))
        return random.choice([str, str, in_item, in_quote])(markdown)

    return "\n\n".join(block() for _ in range(blocks))


# In these, "9" is a number, "x" a name and "@" a word in any script. No character of theirs is markup.
LITERALS = {
    "prices": [
        "$9",
        "$9.9",
        "$9-$9",
        "$9/$9",
        "9$",
        "9$-9$",
        "US$9",
        "~$9",
        "$-$$",
        "$$-$$$",
        "($)",
        "($$)",
        "$9+",
        "€9",
    ],
    "ranges": ["9~9", "9~9%", "~9", "9-9", "9..9", "<9", "9<x<9", "[9,9)", "@9~9@", "9°C~9°C"],
    "sums": [
        "9*9",
        "9*9*9",
        "x*x*x",
        "9**9",
        "x**9+x**9",
        "(x+9)*(x-9)*9",
        "9 * 9",
        "9^9",
        "x[9]*x[9]",
        "$x+$x",
        "$x*$x",
    ],
    "paths": [
        r"C:\x\.x",
        r"C:\x\_x\*.x",
        r"\\x\x$",
        r"..\x\#9",
        "~/x/~x",
        "*.x",
        "x/**/*.x",
        "$x/$x",
        r"%x%\.x",
    ],
    "names": [
        "__x__",
        "x.__x__()",
        "x_x_x",
        "Vec<x>",
        "<std::x>",
        "x[x](x)",
        "COUNT(*)",
        "$x->$x",
        r"\d+\.\d+",
        "[^a-z]",
        "&x",
    ],
}
_NAMES = ["a", "n", "init", "rate", "HOME"]
_SCRIPTS = ["take", "or", "größer", "или", "ή", "から", "价格", "정도", "أو", "או", "और", "หรือ"]


def literal_line(random: Random) -> str:
    fillers = {"9": [str(number) for number in (1, 2, 12, 450)], "x": _NAMES, "@": _SCRIPTS}
    patterns = [
        random.choice(LITERALS[kind]) for kind in random.choices(list(LITERALS), k=2) for _ in range(2)
    ]
    if any("$9" in pattern for pattern in patterns):
        # Nobody writes both $5 and 6$, and "$5, 6$" is a fair formula.
        patterns = [pattern.replace("9$", "$9") for pattern in patterns]
    line = "@ " + "".join(pattern + random.choice([" ", ", ", " @ ", ". @ "]) for pattern in patterns) + "@"
    return "".join(random.choice(fillers.get(character, [character])) for character in line)


def literal_reply(random: Random) -> tuple[str, list[str]]:
    """Markdown, and the lines that it must show."""
    settings = ["{}", "- {}", "> {}", "## {}", "| {} |\n|---|", "**{}**", "[{}](https://example.com)"]
    lines = [literal_line(random) for _ in range(4)]
    chosen = (random.choice(settings[:-2] if set("[*") & set(line) else settings) for line in lines)
    return "\n\n".join(map(str.format, chosen, lines)), lines
