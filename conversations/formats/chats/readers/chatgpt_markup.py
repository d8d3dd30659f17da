"""Turns the markup in ChatGPT's replies into the words and links that its app shows for it."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator

from conversations.formats.chats.markup import Change, citation, code_in, left_out, link, reworded
from conversations.formats.chats.nodes import Piece
from conversations.formats.chats.values import Json, as_dict, as_list, as_text, dicts_in, parse_inner

_OLD_MARKER = re.compile("【\\d+(?::\\d+)?†[^【】\n]*】")
_MARKUP = re.compile(
    "\ue200(?P<marker>[^\ue200\ue201]*)\ue201|(?P<stray>[\ue200-\ue206])"
    f"|(?P<old>{_OLD_MARKER.pattern})"
    r"|(?P<reference>(?:&#8203;)?:{1,2}contentReference\[oaicite:\d+\]\{index=\d+\})"
    r'|(?P<picture>【\{"image_fetch"[^【】\n]*】\n?)'
    r"|(?P<opening>^:::(?:writing|contextList)\b(?:\{[^\n]*\})?[ \t]*\n?)"
    r"|(?P<closing>\n?^:::[ \t]*$)",
    re.MULTILINE,
)
_HEADER = re.compile(r'\b(recipient|subject|title)="((?:[^"\\]|\\.)+)"')
_HEADERS = {"recipient": "**To:** {}\n\n", "subject": "**Subject:** {}\n\n", "title": "**{}**\n\n"}
_TYPE_OF = {"cite": "grouped_webpages", "navlist": "nav_list", "filecite": "file"}
_NOUNS = {"cite": "citation", "filecite": "citation", "i": "picture", "image_group": "picture"}


def without_markup(text: str, metadata: Json) -> list[Piece]:
    if not (found := list(_MARKUP.finditer(text))):
        return [reworded(text, [])]
    reply = _Reply(text, metadata, found)
    return [reworded(text, reply.changes()), *left_out(reply.lost)]


class _Reply:
    def __init__(self, text: str, metadata: Json, found: list[re.Match[str]]) -> None:
        self._text, self._found = text, found
        self.lost: Counter[str] = Counter()
        references = dicts_in(metadata.get("content_references"))
        self._by_text = {as_text(each.get("matched_text")): each for each in references}
        self._by_text |= _old_citations(text, dicts_in(metadata.get("citations")))
        self._by_key = _pages_by_key([*dicts_in(metadata.get("search_result_groups")), *references])
        self._in_order = _in_order(references, [each["marker"] for each in found if each["marker"]])

    def changes(self) -> Iterator[Change]:
        is_code, open_blocks = code_in(self._text), 0
        for found in self._found:
            kind, shown = found.lastgroup, ""
            if kind in ("picture", "opening", "closing") and is_code(found.end() - 1):
                continue
            if kind == "marker":
                shown = self._marker(found["marker"], self._by_text.get(found[0]))
            elif kind in ("old", "reference"):
                reference = self._by_text.get(found[0].removeprefix("&#8203;"), {})
                shown = citation(_pages_of(reference)) or self._lose("citation")
            elif kind == "picture":
                self._lose("picture")
            elif kind == "opening":
                open_blocks += 1
                shown = "".join(_HEADERS[name].format(value) for name, value in _HEADER.findall(found[0]))
            elif kind == "closing":
                if not open_blocks:
                    continue
                open_blocks, shown = open_blocks - 1, "\n" * (found.end() < len(self._text))
            yield found.start(), found.end(), shown

    def _marker(self, marker: str, named: Json | None) -> str:
        kind, *fields = marker.split("\ue202")
        waiting = self._in_order[kind]
        reference = named or (waiting.popleft() if waiting else {})
        first, alt = as_text(*fields[:1]), as_text(reference.get("alt"))
        pages = [self._by_key[field] for field in fields if field in self._by_key]
        if kind.endswith("entity"):
            shown = as_text(*as_list(parse_inner(first))[1:2], reference.get("name"), alt)
        elif kind == "cite":
            own = citation(_pages_of(reference))
            shown = (own if named else "") or citation(pages) or own or alt
        elif kind in ("url", "link_title", "video"):
            url = as_text(pages[0].get("url") if pages else None, *fields[1:2])
            shown = alt or link(first, url) or first + self._lose("link")
        elif kind == "genui":
            shown = _formula(as_dict(parse_inner(first))) or alt
        else:
            shown = alt or citation(pages)
        return shown or self._lose(_NOUNS.get(kind, "widget"))

    def _lose(self, noun: str) -> str:
        self.lost[noun] += 1
        return ""


def _formula(widgets: Json) -> str:
    maths = (as_dict(widget).get("content") for name, widget in widgets.items() if name.startswith("math"))
    return f"\n\n$$\n{formula}\n$$\n\n" if (formula := as_text(*maths).strip()) else ""


def _pages_of(reference: Json) -> list[Json]:
    pages = dicts_in(reference.get("items") or reference.get("entries")) or [reference]
    return [each for page in pages for each in (page, *dicts_in(page.get("supporting_websites")))]


def _pages_by_key(references: list[Json]) -> dict[str, Json]:
    """Since 2026 a reference does not repeat its marker. Its pages list the marker's keys, in their order."""
    by_key = {}
    for reference in references:
        for page in dicts_in(reference.get("items") or reference.get("entries")) or [reference]:
            sites = [page, *dicts_in(page.get("supporting_websites"))]
            for index, ref in enumerate(dicts_in(page.get("refs") or [page.get("ref_id")])):
                key = f"turn{ref.get('turn_index')}{ref.get('ref_type')}{ref.get('ref_index')}"
                by_key[key] = sites[index] if index < len(sites) else page
    return by_key


def _in_order(references: list[Json], markers: list[str]) -> dict[str, deque[Json]]:
    """By kind of marker. Only where there is a reference for each, or one would get another's link."""
    by_type = defaultdict(list)
    for reference in references:
        if not reference.get("matched_text"):
            by_type[as_text(reference.get("type"))].append(reference)
    in_order: dict[str, deque[Json]] = defaultdict(deque)
    for kind, count in Counter(marker.partition("\ue202")[0] for marker in markers).items():
        if len(same := by_type[_TYPE_OF.get(kind, kind)]) == count:
            in_order[kind] += same
    return in_order


def _old_citations(text: str, citations: list[Json]) -> dict[str, Json]:
    markers = _OLD_MARKER.findall(text)
    # Offsets drift after an emoji, so order is the better guide when nothing is missing.
    if len(markers) == len(citations):
        cited = dict(zip(markers, citations, strict=True))
    else:
        cited = {}
        for each in citations:
            start = each.get("start_ix")
            is_inside = isinstance(start, int) and 0 <= start < len(text)
            if is_inside and (marker := _OLD_MARKER.match(text, each["start_ix"])):
                cited[marker[0]] = each
    return {marker: page for marker, each in cited.items() if (page := as_dict(each.get("metadata")))}
