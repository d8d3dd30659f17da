"""A reply's sources. They are kept beside its text, which stays as the model wrote it."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from conversations.core.events import Cited
from conversations.core.parts import Citation, Part, Text
from conversations.core.text import make_storable

MOST_CITATIONS = 200
"""From one call to a model."""

_LONGEST_TITLE = 200
# No "@" before the path, where it would let one site pass for another.
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#@\\]{1,300}(?:[/?#].{0,2000})?", re.IGNORECASE)
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def citation_of(cited: Cited | Citation) -> Citation | None:
    """Fit to store and to show, or None if it does not lead to a web page."""
    url = make_storable(cited.url.strip())
    if not _WEB_ADDRESS.fullmatch(url) or _UNSEEN.search(url):
        return None
    title = " ".join(_UNSEEN.sub(" ", make_storable(cited.title[:_LONGEST_TITLE])).split())
    return Citation(url=url, title=title, number=cited.number)


def sources_of(parts: Sequence[Part]) -> list[Citation]:
    """Each once. They are checked again, since an import or a script can store anything."""
    sources: dict[tuple[str, int | None], Citation] = {}
    for source in filter(None, map(citation_of, citations_in(parts))):
        sources.setdefault((source.url, source.number), source)
    numbered = {url for url, number in sources if number is not None}
    return [each for each in sources.values() if each.number is not None or each.url not in numbered]


def citations_in(parts: Sequence[Part], between: str = "\n\n") -> list[Citation]:
    """Placed in the one text that these parts' texts make."""
    citations: list[Citation] = []
    offset = 0
    for part in (part for part in parts if isinstance(part, Text)):
        citations += moved(part.citations or (), offset)
        offset += len(part.text + between) if part.text else 0
    return citations


def with_citations(parts: Sequence[Part], citations: Sequence[Citation]) -> list[Part]:
    """The reverse of `citations_in`. The texts lose any that they had."""
    placed = list(parts)
    texts = [(index, part) for index, part in enumerate(parts) if isinstance(part, Text) and part.text]
    for index, part in texts:
        end = len(part.text) + 2
        own = [each for each in citations if each.start < end or index == texts[-1][0]]
        citations = moved((each for each in citations if each.start >= end), -end)
        placed[index] = part.model_copy(update={"citations": own or None})
    return placed


def for_later_texts(part: Part) -> list[Citation]:
    """Its citations, which hold from the start of any text below it."""
    return moved(part.citations or (), -len(part.text)) if isinstance(part, Text) else []


def moved(citations: Iterable[Citation], by: int) -> list[Citation]:
    return [each.model_copy(update={"start": max(0, each.start + by)}) for each in citations]


def link_to(source: Citation) -> str:
    """Its address, with no character that means anything to markdown or HTML."""
    return quote(source.url, safe="%/:?#@!&+,;=")


def sources_as_sent(parts: Sequence[Part]) -> str:
    """How a model is told of them. Requests are rebuilt with this."""
    lines = [" ".join(filter(None, [each.mark, each.title, each.url])) for each in sources_of(parts)]
    return "\n".join(["[Sources shown with this reply:", *lines]) + "]" if lines else ""
