"""A grid is drawn in regions, each with a digest of all that it shows. A tab is sent those that it lacks."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

# A page or a frame has about this many cells. The socket brings the rest of a larger grid, a lot at a time.
CELLS_AT_ONCE = 200


@dataclass
class Region:
    id: str
    template: str
    context: dict[str, Any]
    facts: object
    """Its `repr` differs whenever the HTML would, but for the text of a running reply."""
    children: Sequence["Region"] = ()
    can_wait: bool = False
    is_frame: bool = False
    """Its children are sent by themselves when they change."""

    @cached_property
    def digest(self) -> str:
        within = [child.id if self.is_frame else child.digest for child in self.children]
        return hashlib.blake2s(repr((self.id, self.facts, within)).encode(), digest_size=6).hexdigest()

    def walk(self) -> Iterator["Region"]:
        yield self
        for child in self.children:
            yield from child.walk()


class Drawing:
    """What one page holds."""

    def __init__(self) -> None:
        self._held: dict[str, str] = {}
        self._cells_left = CELLS_AT_ONCE
        self.is_partial = False

    def copy(self) -> "Drawing":
        drawing = Drawing()
        drawing._held = dict(self._held)
        return drawing

    def assume(self, regions: Sequence[Region], digests: Collection[str]) -> None:
        for region in regions:
            if region.digest in digests:
                covered = [region] if region.is_frame else region.walk()
                self._held |= {each.id: each.digest for each in covered}
            if region.is_frame:
                self.assume(region.children, digests)

    def changes(self, regions: Sequence[Region]) -> list[str]:
        """The swaps that bring the page up to date, or nearer if `is_partial` is then set."""
        ids = {each.id for region in regions for each in region.walk()}
        self._held = {key: digest for key, digest in self._held.items() if key in ids}
        self._cells_left, self.is_partial = CELLS_AT_ONCE, False
        return list(self._swaps(regions))

    def html(self, region: Region) -> SafeString:
        if not self._draws(region):
            return format_html('<div id="{}" data-held></div>', region.id)
        self._held[region.id] = region.digest
        self._cells_left -= not region.children
        children = mark_safe("".join(map(self.html, region.children)))
        context = region.context | {"id": region.id, "digest": region.digest, "children": children}
        return mark_safe(render_to_string(region.template, context))

    def _swaps(self, regions: Sequence[Region]) -> Iterator[str]:
        for region in regions:
            if self._draws(region):
                swap = '<hx-partial hx-target="#{}" hx-swap="outerMorph">{}</hx-partial>'
                yield format_html(swap, region.id, self.html(region))
            elif region.is_frame:
                yield from self._swaps(region.children)

    def _draws(self, region: Region) -> bool:
        if self._held.get(region.id) == region.digest:
            return False
        waits = region.can_wait and self._cells_left <= 0
        self.is_partial |= waits
        return not waits
