"""What a benchmark needs of an app, so that Coppice and its peer do the same work."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from playwright.sync_api import Page

from benchmarks.processes import Running

Parents = Sequence[int | None]


@dataclass(frozen=True)
class Tree:
    parents: Parents
    texts: Sequence[str]
    leaf: int
    """The turn that it opens on."""


class Chat(Protocol):
    def say(self, prompt: str) -> AsyncIterator[str]:
        """Sends it as the page would, and yields each frame until the reply has been completed."""
        ...


class Site(Protocol):
    name: str
    composer: str
    """The selector of the message box."""
    server: Running

    def running(self) -> AbstractContextManager[Running]: ...

    def new_user(self) -> Any: ...

    def chat(self, user: Any) -> AbstractAsyncContextManager[Chat]: ...

    def sign_in(self, page: Page, user: Any) -> None: ...

    def store(self, user: Any, tree: Tree) -> str:
        """Returns the path of its page."""
        ...

    def map_seconds(self, page: Page, path: str) -> float:
        """From asking for the map until it is drawn."""
        ...
