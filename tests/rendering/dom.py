"""A small stand-in for the browser: parses HTML, and applies patches as the page's script does."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

import comrak

from conversations.rendering.growing import GrowingMarkdown, Patch
from conversations.rendering.markdown import render_markdown


@dataclass
class Element:
    tag: str
    attributes: dict[str, str | None] = field(default_factory=dict)
    children: list["Element | str"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    def descendants(self) -> Iterator["Element"]:
        for child in self.children:
            if isinstance(child, Element):
                yield child
                yield from child.descendants()

    def all(self, tag: str) -> list["Element"]:
        return [element for element in self.descendants() if element.tag == tag]

    def one(self, tag: str) -> "Element":
        [element] = self.all(tag)
        return element

    def holds_only_elements(self) -> bool:
        return all(isinstance(child, Element) for child in self.children)

    def apply(self, patches: Iterable[Patch]) -> None:
        for patch in patches:
            target, fragment = self, parse(patch.html)
            for index in patch.path:
                target = target.children[index]
            assert target.holds_only_elements()
            assert fragment.holds_only_elements()
            assert patch.keep <= len(target.children)
            target.children[patch.keep :] = fragment.children


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("root")]

    def handle_starttag(self, tag, attrs):
        element = Element(tag, dict(attrs))
        self.open[-1].children.append(element)
        if tag not in ("br", "hr", "img", "input"):
            self.open.append(element)

    def handle_startendtag(self, tag, attrs):
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def parse(html: str) -> Element:
    parser = _Parser()
    parser.feed(html)
    parser.close()
    [root] = parser.open
    return root


def rendered(markdown: str) -> Element:
    return parse(render_markdown(markdown))


def streamed(text: str, size: int = 7) -> Element:
    stream, page = GrowingMarkdown(), Element("root")
    for start in range(0, len(text), size):
        page.apply(stream.feed(text[start : start + size]))
    return page


def exported(markdown: str) -> Element:
    """As another program shows it, with GitHub's extensions and with raw HTML let through."""
    extensions, options = comrak.ExtensionOptions(), comrak.RenderOptions()
    extensions.table = extensions.strikethrough = extensions.autolink = extensions.math_dollars = True
    extensions.cjk_friendly_emphasis = extensions.tasklist = extensions.alerts = options.unsafe_ = True
    return parse(comrak.render_markdown(markdown, extensions, None, options))


def words_shown(element: Element) -> str:
    """What the page's script reads: no white space, and no header of a block of code."""
    if element.attributes.get("class") == "code__header":
        return ""
    return "".join(
        "".join(each.split()) if isinstance(each, str) else words_shown(each) for each in element.children
    )
