"""Replies that are as costly to render as we know how to make them."""

from collections.abc import Callable

_FORMULA = r"\frac{a_{%d}}{\sqrt{b+%d}}"

SHAPES: dict[str, Callable[[int], str]] = {
    "nesting": lambda size: "*a **b " * (size // 14) + "core" + " b** a*" * (size // 14),
    "quotes": lambda size: ("> 1. " * 30 + "core\n\n") * (size // 156),
    "brackets": lambda size: "[a](" * (size // 4),
    "table": lambda size: "|a" * 50 + "\n" + "|-" * 50 + "\n" + ("|*b*" * 50 + "\n") * (size // 201),
    "formulas": lambda size: " ".join(f"${_FORMULA % (number, number)}$" for number in range(size // 36)),
    "matrix": lambda size: "".join(
        rf"$$\begin{{matrix}}{number}" + r"a&b\\" * 700 + r"\end{matrix}$$" + "\n\n"
        for number in range(size // 3540)
    ),
    "unclosed": lambda size: "\\( $$ ` " * (size // 8),
    "lexer": lambda size: ("```java\n" + ("a<" * 450 + "\n") * 10 + "```\n\n") * (size // 9023),
}


def hostile_reply(shape: str, tokens: int, token_length: int) -> list[str]:
    text = SHAPES[shape](tokens * token_length)
    return [text[start : start + token_length] for start in range(0, len(text), token_length)]
