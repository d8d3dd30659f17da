"""Open WebUI, driven as its own page drives it."""

import asyncio
import json
import secrets
import shutil
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import aiohttp
import httpx
import socketio
from playwright.sync_api import Page

from benchmarks.paced_provider import MODEL
from benchmarks.peer_environment import peer_environment
from benchmarks.processes import PacedProvider, Running, serving
from benchmarks.site import Tree

Json = dict[str, Any]


class PeerChat:
    def __init__(self, session: aiohttp.ClientSession, socket: socketio.AsyncClient) -> None:
        self._session, self._socket = session, socket
        self._events: asyncio.Queue[Json] = asyncio.Queue()
        self._place: Json = {"parent_id": None}
        socket.on("events", self._events.put_nowait)

    async def say(self, prompt: str) -> AsyncIterator[str]:
        reply_id = str(uuid4())
        message = _message(str(uuid4()), self._place["parent_id"], "user", prompt)
        body = self._place | {
            "stream": True,
            "model": MODEL,
            "session_id": self._socket.get_sid(),
            "id": reply_id,
            "message_ids": [{"model_id": MODEL, "message_id": reply_id, "modelIdx": 0}],
            "user_message": message | {"childrenIds": [reply_id]},
            "background_tasks": {},
        }
        await (await self._session.post("/api/chat/completions", json=body, raise_for_status=True)).read()
        while event := await self._events.get():
            if event.get("message_id") == reply_id:
                details = event["data"]["data"]
                if isinstance(details, dict) and "error" in details:
                    raise RuntimeError(details["error"])
                yield str(details)
                if event["data"]["type"] == "chat:completion" and details.get("done"):
                    self._place = {"chat_id": event["chat_id"], "parent_id": reply_id}
                    return


class PeerSite:
    name = "Open WebUI"
    composer = "#chat-input"
    server: Running

    def __init__(self, program: str, provider: PacedProvider, folder: str) -> None:
        self._command = [
            str(Path(shutil.which(program) or program).absolute()),
            "serve",
            "--host",
            "127.0.0.1",
            "--port",
        ]
        self._environment, self._folder = peer_environment(folder, provider.url), folder
        self._admin = ""

    @contextmanager
    def running(self) -> Iterator[Running]:
        with serving(self._command, "/", self._environment, self._folder) as self.server:
            yield self.server

    def new_user(self) -> str:
        self._admin = self._admin or self._post("/api/v1/auths/signup", "", _account())["token"]
        return self._post("/api/v1/auths/add", self._admin, _account() | {"role": "user"})["token"]

    @asynccontextmanager
    async def chat(self, user: str) -> AsyncIterator[PeerChat]:
        socket, url = socketio.AsyncClient(reconnection=False), self.server.url
        options = {"socketio_path": "/ws/socket.io", "transports": ["websocket"], "wait_timeout": 120}
        await socket.connect(url, auth={"token": user}, **options)
        try:
            await socket.call("user-join", {"auth": {"token": user}}, timeout=120)
            connector = aiohttp.TCPConnector(force_close=True)
            async with aiohttp.ClientSession(url, headers=_bearer(user), connector=connector) as session:
                yield PeerChat(session, socket)
        finally:
            await socket.disconnect()

    def sign_in(self, page: Page, user: str) -> None:
        page.add_init_script(f"localStorage.token = {json.dumps(user)}")

    def store(self, user: str, tree: Tree) -> str:
        messages: list[Json] = []
        for parent_index, text in zip(tree.parents, tree.texts, strict=True):
            parent = None if parent_index is None else messages[parent_index]
            role = "assistant" if parent and parent["role"] == "user" else "user"
            messages.append(_message(str(uuid4()), parent and parent["id"], role, text))
            if parent:
                parent["childrenIds"].append(messages[-1]["id"])
        history = {"currentId": messages[tree.leaf]["id"], "messages": {one["id"]: one for one in messages}}
        chat = {"title": "A big tree", "models": [MODEL], "history": history, "messages": []}
        return f"/c/{self._post('/api/v1/chats/new', user, {'chat': chat})['id']}"

    def map_seconds(self, page: Page, path: str) -> float:
        page.goto(self.server.url + path)
        page.wait_for_selector("[id^=speak-button]", state="attached")
        page.get_by_label("Controls").first.click()
        overview = page.get_by_text("Overview").first
        overview.hover()
        started = time.monotonic()
        overview.click()
        page.wait_for_function("document.querySelector('.svelte-flow__node')")
        page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
        return time.monotonic() - started

    def _post(self, path: str, token: str, body: Json) -> Json:
        url, headers = self.server.url + path, _bearer(token) if token else {}
        return (
            httpx.post(url, json=body, headers=headers, trust_env=False, timeout=600)
            .raise_for_status()
            .json()
        )


def _bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


def _account() -> Json:
    name = f"user-{secrets.token_hex(4)}"
    return {"name": name, "email": f"{name}@example.com", "password": secrets.token_hex(12)}


def _message(message_id: str, parent_id: Any, role: str, text: str) -> Json:
    own = {"models": [MODEL]} if role == "user" else {"model": MODEL, "modelIdx": 0, "done": True}
    common = {"id": message_id, "parentId": parent_id, "childrenIds": [], "timestamp": int(time.time())}
    return common | own | {"role": role, "content": text}
