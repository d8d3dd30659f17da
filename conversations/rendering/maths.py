"""Typesets LaTeX as MathML, or shows its source where that cannot be done."""

import re
from functools import lru_cache
from html import escape
from itertools import accumulate

from latex2mathml.converter import convert_to_element

from conversations.rendering.chemistry import without_chemistry
from conversations.rendering.mathml import core_mathml

MAX_LENGTH = 4_000
MAX_NESTING = 24

# Macros can expand exponentially.
_MACRO_DEFINITION = re.compile(
    r"\\(?:(?:re)?new(?:command|environment)|def|let|DeclareMathOperator)(?![a-z])"
)
_BRACE_OR_ESCAPE = re.compile(r"\\.|[{}]", re.DOTALL)
_NESTING_STEP = {"{": 1, "}": -1}

_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # latex2mathml does not know these environments, and numbers the rows of "align" from 1 each time.
        (r"\\(begin|end)\{(?:aligned|align|flalign\*?|eqnarray\*?)\}", r"\\\1{align*}"),
        (r"\\(begin|end)\{(?:gathered|gather\*?|multline\*?)\}", r"\\\1{matrix}"),
        (r"\\(begin|end)\{dcases\}", r"\\\1{cases}"),
        (r"\\(?:begin|end)\{(?:equation\*?|displaymath)\}", ""),
        # It would print the row spacing in "\\[4pt]".
        (r"\\\\\[-?[0-9.]+ ?[a-z]{2}\]", r"\\\\"),
        # A model that writes "50%" means per cent, not a comment that hides the rest of the line.
        (r"(?<!\\)%", r"\\%"),
        # It leaves a single letter italic unless that is in a group.
        (r"\\mathrm\{([A-Za-z])\}", r"\\mathrm{{\1}}"),
    )
]


def typeset(latex: str, *, display: bool) -> str:
    latex = latex.strip()
    if len(latex) <= MAX_LENGTH and (mathml := _mathml(latex, display)):
        return mathml
    css_class = "prose__latex prose__latex--display" if display else "prose__latex"
    return f'<code class="{css_class}">{escape(latex)}</code>'


# A streaming reply lays out its last blocks again for every frame.
@lru_cache(maxsize=256)
def _mathml(latex: str, display: bool) -> str | None:
    if _MACRO_DEFINITION.search(latex) or not _braces_are_sound(latex):
        return None
    latex = without_chemistry(latex)
    for pattern, replacement in _REWRITES:
        latex = pattern.sub(replacement, latex)
    try:
        return core_mathml(convert_to_element(latex, display="block" if display else "inline"))
    except Exception:  # latex2mathml reports bad input with anything from StopIteration to RecursionError.
        return None


def _braces_are_sound(latex: str) -> bool:
    depths = [0, *accumulate(_NESTING_STEP.get(token, 0) for token in _BRACE_OR_ESCAPE.findall(latex))]
    return depths[-1] == 0 and min(depths) == 0 and max(depths) <= MAX_NESTING
