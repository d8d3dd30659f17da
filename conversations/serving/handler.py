"""Runs each request in one hop to a thread.

Django's own handler starts a thread and a database connection for each request, and crosses between that
thread and the event loop twice for each middleware. Fifty requests at once then spend their time fighting
over the GIL, and all finish last.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from inspect import iscoroutinefunction
from typing import Any

from asgiref.sync import sync_to_async
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase
from django.urls import Resolver404, resolve

from conversations.generation.database import keeping_connection

THREADS = 8
# A request that has run this long is a slow one, and the next need not wait for it.
_TURN_SECONDS = 0.3


class Handler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._usual = ASGIHandler()
        self._threads = ThreadPoolExecutor(THREADS, thread_name_prefix="request")
        self._busy_threads = 0
        # Reads have their own queue, so that the page which follows a command waits for no other command.
        self._read_turn, self._write_turn = asyncio.Lock(), asyncio.Lock()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if _is_async_view(scope["path"]):
            await self._usual(scope, receive, send)
            return
        async with self._read_turn if scope["method"] in ("GET", "HEAD") else self._write_turn:
            # Slow requests, such as uploads, may hold all of our threads.
            handle = self.handle if self._busy_threads < THREADS else self._usual
            handling = asyncio.ensure_future(handle(scope, receive, send))
            await asyncio.wait([handling], timeout=_TURN_SECONDS)
        await handling

    async def handle(self, scope: Any, receive: Any, send: Any) -> None:
        with suppress(RequestAborted), await self.read_body(receive) as body:
            request, refusal = self.create_request(scope, body)
            await self.send_response(await self._answer(request) if request else refusal, send)

    async def _answer(self, request: HttpRequest) -> HttpResponseBase:
        self._busy_threads += 1
        try:
            in_thread = sync_to_async(keeping_connection, thread_sensitive=False, executor=self._threads)
            return await in_thread(self.get_response, request)
        finally:
            self._busy_threads -= 1
            request.close()


def _is_async_view(path: str) -> bool:
    """Those wait for replies, and must not hold a thread meanwhile. Only the API has any."""
    try:
        return path.startswith("/api/") and iscoroutinefunction(resolve(path).func)
    except Resolver404:
        return False
