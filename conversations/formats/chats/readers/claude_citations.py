"""Puts a link after each passage for which Claude cited a page."""

import re
from collections import defaultdict

from conversations.core.parts import Text
from conversations.formats.chats.markup import citation, code_in, reworded
from conversations.formats.chats.values import Json, as_dict, as_text, dicts_in

# Offsets may have drifted after an emoji, and a link must not part a word, or bold from its marks.
_REST_OF_WORD = re.compile(r"[A-Za-z0-9À-ž'*_.,;:!?)\"]{0,40}")
_HOST = re.compile(r"https?://(?:www\.)?([^/?#]*)")


def with_citations(text: str, citations: object) -> Text:
    pages: dict[int, list[Json]] = defaultdict(list)
    is_code = code_in(text) if citations else bool
    for cited in dicts_in(citations):
        page, end = cited | as_dict(cited.get("details")), cited.get("end_index")
        if not (host := _HOST.match(as_text(page.get("url")))):
            continue
        rest = _REST_OF_WORD.match(text, end) if isinstance(end, int) and 0 < end < len(text) else None
        position = rest.end() if rest and not is_code(rest.end()) else len(text)
        pages[position].append({"url": page["url"], "title": as_text(page.get("title"), host[1])})
    # On the line of a closing fence, a link would keep the code open.
    gaps = {end: "\n\n" * text.endswith("```", 0, end) for end in pages}
    return reworded(text, ((end, end, gaps[end] + citation(pages[end])) for end in sorted(pages)))
