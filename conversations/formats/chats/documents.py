"""Artifacts and canvases. A file has only the calls that made and changed them, so those are played again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from conversations.core.text import fenced
from conversations.formats.chats.links import parents_first
from conversations.formats.chats.nodes import Missing, Node, Written

NOT_APPLIED = Missing("A change to a document could not be applied, so it is shown as a tool call.")

# A small change shows the whole document again, which could otherwise grow as a square.
_MOST_CHARACTERS = 50_000_000
_MOST_DOCUMENTS = 200


@dataclass(frozen=True)
class Document:
    title: str
    language: str
    text: str

    @property
    def written(self) -> Written:
        title, text = " ".join(self.title.split()), self.text.strip("\n")
        body = text if self.language == "markdown" else fenced(text, self.language)
        return Written(f"**{title}**\n\n{body}" if title else body)


class Shelf:
    """The documents as they stand on one path, with the latest last."""

    def __init__(self) -> None:
        self.documents: Mapping[str, Document] = {}
        self.room = _MOST_CHARACTERS

    def along(self, nodes: Sequence[Node]) -> Iterator[Node]:
        """Gives each node while the shelf is as its parent left it."""
        after: dict[str | None, Mapping[str, Document]] = {None: {}}
        by_id = {node.id: node for node in nodes if node.id}
        # Copies are ordered, as the nodes' broken links are still to be reported.
        for place in parents_first(Node(node.id, node.parent) for node in by_id.values()):
            self.documents = after[place.parent]
            yield by_id[place.id]
            after[place.id] = self.documents

    def put(self, key: str, document: Document) -> Document:
        others = [item for item in self.documents.items() if item[0] != key]
        self.documents = dict([*others[-_MOST_DOCUMENTS:], (key, document)])
        self.room -= len(document.text)
        return document

    def change(self, key: str, edit: Callable[[str], str | None]) -> Document | None:
        """None if there is no such document, or the edit does not fit it."""
        document = self.documents.get(key)
        text = edit(document.text) if document and self.room > 0 else None
        return self.put(key, replace(document, text=text)) if document and text is not None else None
