"""Translates the common part of mhchem's `\\ce{…}` into plain LaTeX."""

import re

_COMMAND = re.compile(r"\\ce\{((?>[^{}]|\{[^{}]*+\})*+)\}")
_SIGNS = {
    "->": r"\longrightarrow",
    "<-": r"\longleftarrow",
    "<->": r"\longleftrightarrow",
    "<=>": r"\rightleftharpoons",
    "<-->": r"\rightleftarrows",
    "^": r"\uparrow",
    "v": r"\downarrow",
    "+": "+",
    "=": "=",
}
_TERM = re.compile(
    r"(?P<sign><?[-=]+>?|[+^v])(?:\[(?P<above>[^\[\]]*)\])?(?:\[(?P<below>[^\[\]]*)\])?(?=\s|$)|\S+"
)
_AMOUNT = re.compile(r"[0-9]+(?:[./][0-9]+)?")
_PIECE = re.compile(
    r"(?P<mark>[_^])(?:\{(?P<group>[^{}]*)\}|(?P<short>[0-9]*[-+]|[0-9]+|[a-z]))"
    r"|(?P<charge>[-+])(?=$|\([a-z]+\)|[)\]])|(?P<count>[0-9]+)|(?P<dot>[*.·][0-9]*)"
    r"|(?P<letters>[A-Za-z]+)|(?P<plain>\\[A-Za-z]+|[-=()\[\],+/])|(?P<triple>#)|(?P<unknown>.)"
)


class _Unknown(Exception):
    pass


def without_chemistry(latex: str) -> str:
    """What cannot be translated stays, and its formula is then shown as written."""
    try:
        return _COMMAND.sub(lambda command: f"{{{_equation(command[1])}}}", latex)
    except _Unknown:
        return latex


def _equation(text: str) -> str:
    terms, follows_species = [], False
    for term in _TERM.finditer(text):
        if term["sign"] is None:
            terms.append((r"\ " if follows_species else "") + _species(term[0]))
        elif term["sign"] in _SIGNS:
            sign = _SIGNS[term["sign"]]
            for place, command in (("above", "overset"), ("below", "underset")):
                sign = rf"\{command}{{{_equation(term[place])}}}{{{sign}}}" if term[place] else sign
            terms.append(rf"\;{sign}\;" if term["above"] or term["below"] else sign)
        else:
            raise _Unknown
        follows_species = term["sign"] is None
    return " ".join(terms)


def _species(text: str) -> str:
    amount = _AMOUNT.match(text)
    pieces = [amount[0]] if amount else []
    for piece in _PIECE.finditer(text, amount.end() if amount else 0):
        if piece["mark"]:
            # An isotope's numbers come first, and have nothing to stand on.
            base = "" if pieces else r"\mathrm{}"
            pieces.append(f"{base}{piece['mark']}{{{piece['group'] or piece['short'] or ''}}}")
        elif piece["unknown"]:
            raise _Unknown
        else:
            pieces.append(_translated(piece))
    return "".join(pieces)


def _translated(piece: re.Match[str]) -> str:
    match piece.lastgroup:
        case "charge":
            return f"^{{{piece[0]}}}"
        case "count":
            return f"_{{{piece[0]}}}"
        case "dot":
            return rf"\cdot {piece[0][1:]}"
        case "letters":
            return rf"\text{{{piece[0]}}}"
        case "triple":
            return r"{\equiv}"
        case _:
            return f"{piece[0]} "
