"""Turns the markers in ChatGPT's replies into the words and links that its app shows for them."""

import re
from urllib.parse import quote

from conversations.formats.chats.values import Json, as_dict, as_list, as_text, dicts_in, parse_inner

_MARKER = re.compile("\ue200([^\ue200\ue201]*)\ue201")
_STRAY = re.compile("[\ue200-\ue206]")
_OLD_MARKER = re.compile("【\\d+(?::\\d+)?†[^【】\n]*】")
_ESCAPED = re.compile(r"([\[\]\\<>])")


def without_markers(text: str, metadata: Json) -> str:
    if text.isascii():
        return text
    references = {
        as_text(each.get("matched_text")): each for each in dicts_in(metadata.get("content_references"))
    }
    cited = _old_citations(text, dicts_in(metadata.get("citations")))
    text = _OLD_MARKER.sub(lambda marker: _links(cited.get(marker[0]) or references.get(marker[0], {})), text)
    text = _MARKER.sub(lambda marker: _shown(marker[1], references.get(marker[0], {})), text)
    return _STRAY.sub("", text)


def _old_citations(text: str, citations: list[Json]) -> dict[str, Json]:
    markers = _OLD_MARKER.findall(text)
    # Offsets drift after an emoji, so order is the better guide when nothing is missing.
    if len(markers) == len(citations):
        return {
            marker: as_dict(each.get("metadata")) for marker, each in zip(markers, citations, strict=True)
        }
    cited = {}
    for citation in citations:
        start = citation.get("start_ix")
        if isinstance(start, int) and 0 <= start < len(text) and (marker := _OLD_MARKER.match(text, start)):
            cited[marker[0]] = as_dict(citation.get("metadata"))
    return cited


def _shown(marker: str, reference: Json) -> str:
    kind, *fields = marker.split("\ue202")
    if kind.endswith("entity") and fields:
        names = as_list(parse_inner(fields[0]))
        return as_text(*names[1:2], reference.get("name"), reference.get("alt"))
    if kind == "cite" and (links := _links(reference)):
        return links
    # The first field of these is the link's words.
    words = fields[0] if fields and kind in ("url", "link_title", "video") else ""
    return as_text(reference.get("alt"), words)


def _links(reference: Json) -> str:
    links = []
    for page in dicts_in(reference.get("items")) or [reference]:
        url = as_text(page.get("url"))
        if url.startswith(("https://", "http://")):
            title = _ESCAPED.sub(r"\\\1", " ".join(as_text(page.get("title"), url).split()))
            links.append(f"[{title}]({quote(url, safe=':/?#@!$&*+,;=%')})")
    return f" ({', '.join(links)})" if links else ""
