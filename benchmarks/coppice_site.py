import os
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import django
from django.core.management import call_command
from playwright.sync_api import Page

from benchmarks.paced_provider import MODEL
from benchmarks.processes import PacedProvider, Running, serving
from benchmarks.site import Tree
from tests.browser.tab import KEEP_THE_MAP_OPEN
from tests.support.environment import isolated_environment
from tests.support.server import AS_SHIPPED
from tests.support.socket_tab import SocketTab, socket_tab

PROBES = Path(__file__).with_name("map-probes.js")


@contextmanager
def throwaway_site(**variables: str) -> Iterator[None]:
    """Makes this process, and those that it starts, a new install. It works once in a process."""
    with tempfile.TemporaryDirectory() as folder:
        # Playwright keeps an event loop on this thread, which Django would take for async code.
        environment = isolated_environment(folder) | {"DJANGO_ALLOW_ASYNC_UNSAFE": "1"} | variables
        os.environ.clear()
        os.environ.update(environment)
        django.setup()
        call_command("migrate", verbosity=0)
        yield


class CoppiceChat:
    def __init__(self, tab: SocketTab, model: str) -> None:
        self.tab, self._model = tab, model

    async def say(self, prompt: str) -> AsyncIterator[str]:
        await self.tab.send(prompt, self._model)
        async for frame in self.tab.frames():
            yield frame
        if self.tab.status != "complete":
            raise RuntimeError(f"The reply is {self.tab.status}")


class CoppiceSite:
    name = "Coppice"
    composer = "#message:not([readonly])"
    server: Running

    def __init__(self, provider: PacedProvider, dialect: str = "openai") -> None:
        self.model = f"{dialect}/{MODEL}"
        self.variables = {
            f"{dialect.upper()}_BASE_URL": getattr(provider, f"{dialect}_url"),
            f"{dialect.upper()}_API_KEY": provider.key,
            "COPPICE_DEFAULT_MODEL": self.model,
            "COPPICE_AUTO_TITLE": "false",
        }

    @contextmanager
    def running(self) -> Iterator[Running]:
        command = [*AS_SHIPPED, "serve", "--port"]
        with serving(command, "/accounts/login/", os.environ | self.variables) as self.server:
            yield self.server

    def new_user(self) -> Any:
        from tests.support.people import new_user, session_cookie

        user = new_user()
        user.cookie = session_cookie(user)
        return user

    @asynccontextmanager
    async def chat(self, user: Any) -> AsyncIterator[CoppiceChat]:
        async with socket_tab(self.server.url, user.cookie) as tab:
            yield CoppiceChat(tab, self.model)

    def sign_in(self, page: Page, user: Any) -> None:
        name, value = user.cookie
        page.context.add_cookies([{"name": name, "value": value, "url": self.server.url}])
        page.add_init_script(KEEP_THE_MAP_OPEN)

    def store(self, user: Any, tree: Tree) -> str:
        from tests.support.trees import store_tree

        return store_tree(user, tree.parents, tree.texts)[1][tree.leaf].get_absolute_url()

    def map_seconds(self, page: Page, path: str) -> float:
        page.add_init_script(path=PROBES)
        page.goto(self.server.url + path)
        return page.evaluate("probes.mapDrawn.then((drawn) => drawn - probes.outlineAskedAt())") / 1000
