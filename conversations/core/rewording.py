"""Puts a reply's edited text back around its tool calls."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from conversations.core.citations import citations_in, with_citations
from conversations.core.parts import Part, Text, ToolCall, ToolResult, text_of
from conversations.core.vocabulary import Role
from conversations.core.written_parts import checked_parts

_ALIKE = 0.5


def reworded(parts: Sequence[Part], text: str) -> list[Part]:
    """Calls, results and sources stay, and so does the place of any words that are much as before.

    Reasoning and its own files are not among the parts returned.
    """
    tools: list[list[Part]] = []
    said: list[list[Part]] = [[]]
    for part in parts:
        if isinstance(part, Text):
            said[-1].append(part)
        elif isinstance(part, ToolCall | ToolResult):
            if not tools or said[-1]:
                tools.append([])
                said.append([])
            tools[-1].append(part)
    if not tools:
        return with_citations([Text(text=text)], citations_in(parts))
    new: list[Part] = []
    for words, calls in zip(_divided(text, list(map(text_of, said))), [*tools, []], strict=True):
        new += [Text(text=words), *calls] if words else calls
    return checked_parts(Role.ASSISTANT, with_citations(new, citations_in(parts)))


def _divided(text: str, old: list[str]) -> list[str]:
    """What has changed goes in the last place that it could have come from."""
    first, last = 0, len(old) - 1
    while first < last and (not old[first] or f"{text}\n\n".startswith(f"{old[first]}\n\n")):
        text = text.removeprefix(old[first]).removeprefix("\n\n")
        first += 1
    while first < last and old[last] and f"\n\n{text}".endswith(f"\n\n{old[last]}"):
        text = text.removesuffix(old[last]).removesuffix("\n\n")
        last -= 1
    paragraphs, places = text.split("\n\n"), old[:first]
    for before in old[first:last]:
        count = before.count("\n\n") + 1
        words = "\n\n".join(paragraphs[:count])
        stays = count < len(paragraphs) and _are_alike(before, words)
        places.append(words if stays else "")
        del paragraphs[: count * stays]
    return [*places, "\n\n".join(paragraphs), *old[last + 1 :]]


def _are_alike(before: str, after: str) -> bool:
    return bool(before) and SequenceMatcher(None, before.split(), after.split()).quick_ratio() >= _ALIKE
