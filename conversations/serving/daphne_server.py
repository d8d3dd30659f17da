"""Daphne, with a cap on request bodies, back-pressure, a start-up hook and a gentle shutdown."""

import asyncio
import errno
import gc
import logging
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from weakref import WeakSet

# This import installs Twisted's asyncio reactor, so it must precede the others.
from daphne.server import Server, twisted_loop  # isort: skip

from daphne.endpoints import build_endpoint_description_strings
from django.conf import settings
from django.utils.module_loading import import_string
from twisted.internet.defer import Deferred

from conversations.generation.supervisor import supervisor
from conversations.outside import pool
from conversations.serving.back_pressure import BoundedSocket, response_valve, socket_valve
from conversations.serving.body_cap import CappedConnection, CappedRequest

logger = logging.getLogger(__name__)

# One finished turn goes out as one message, and highlighted code is many times the size of its source.
_SOCKET_MESSAGE_BYTES = 32 * 1024 * 1024
_SAVING_SECONDS = 6
_LAST_ANSWERS_SECONDS = 1
_ENDING_SECONDS = 5
# Twisted's 50 would make a crowd that arrives at once wait a second, and try again.
_BACKLOG = 1024
# The event loop gives up the GIL at each read and write, and a busy thread would then keep it for 5 ms.
_SWITCH_SECONDS = 0.001


class CoppiceServer(Server):  # type: ignore[misc]
    def __init__(self, host: str, port: int, on_listening: Callable[[int], None]) -> None:
        [endpoint] = build_endpoint_description_strings(host=host, port=port)
        super().__init__(
            import_string(settings.ASGI_APPLICATION),
            endpoints=[f"{endpoint}:backlog={_BACKLOG}"],
            websocket_max_message_size=_SOCKET_MESSAGE_BYTES,
            websocket_max_frame_size=_SOCKET_MESSAGE_BYTES,
            verbosity=0,
        )
        self.problem = ""
        self._address = f"{host}:{port}"
        self._on_listening = on_listening
        self._port: Any = None
        self._http_connections: WeakSet[Any] = WeakSet()
        self._is_hurried = False

    def run(self) -> None:
        super().run()
        # Twisted only stops the loop. A request's thread that waits for a task would keep the process alive.
        twisted_loop.run_until_complete(_end_other_tasks())
        twisted_loop.close()

    def listen_success(self, port: Any) -> None:
        build_protocol = self.http_factory.buildProtocol

        def build_capped_protocol(address: Any) -> Any:
            protocol = build_protocol(address)
            protocol.requestFactory = CappedRequest
            self._http_connections.add(protocol)
            return protocol

        self.http_factory.protocol = CappedConnection
        self._port, self.http_factory.buildProtocol = port, build_capped_protocol
        self.ws_factory.protocol = BoundedSocket
        sys.setswitchinterval(_SWITCH_SECONDS)
        # What start-up loaded is never garbage, and scanning it would pause every stream.
        gc.freeze()
        twisted_loop.call_soon(supervisor.attach)
        self._on_listening(port.getHost().port)

    def listen_error(self, failure: Any) -> None:
        cause = getattr(failure.value, "socketError", failure.value)
        if getattr(cause, "errno", None) == errno.EADDRINUSE:
            self.problem = f"{self._address} is in use: stop what is using it, or choose another with --port."
        else:
            self.problem = f"Cannot listen on {self._address} ({cause}): check --host and --port."
        self.stop()

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        details = self.connections.get(protocol, {"disconnected": True})
        if "disconnected" not in details and (
            message["type"] == "websocket.send" or message.get("more_body")
        ):
            if "valve" not in details:
                details["valve"] = (response_valve if "more_body" in message else socket_valve)(protocol)
            await details["valve"].wait()
        elif message["type"] == "http.response.body" and protocol.producer and protocol.channel:
            protocol.unregisterProducer()
        await super().handle_reply(protocol, message)

    def kill_all_applications(self) -> Deferred[None]:
        """Daphne's shutdown hook. Twisted waits for what it returns."""
        return Deferred.fromFuture(twisted_loop.create_task(self._drain()))

    async def _drain(self) -> None:
        self._take_no_more_requests()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._hurry)
        supervisor.begin_leaving()
        if self._has_work() and settings.SHUTDOWN_GRACE_SECONDS:
            logger.warning(
                "Waiting for running replies and requests. A second signal stops the server at once"
            )
        await self._wait_while(self._has_work, settings.SHUTDOWN_GRACE_SECONDS, may_hurry=True)
        await self._save_replies()
        # Those who waited for a reply now get it. A command that was slow to finish may start one more.
        await self._wait_while(self._has_unanswered_requests, _LAST_ANSWERS_SECONDS)
        await self._save_replies()
        pool.shut_down()

    def _take_no_more_requests(self) -> None:
        """Sockets stay open, so that people see their replies end."""
        if self._port:
            self._port.stopListening()
        for connection in self._http_connections:
            connection.persistent = False
            if not connection.requests:
                connection.loseConnection()

    async def _save_replies(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(supervisor.shut_down(), _SAVING_SECONDS)

    def _has_work(self) -> bool:
        return supervisor.is_busy or self._has_unanswered_requests()

    def _has_unanswered_requests(self) -> bool:
        open_ones = (each for each, details in self.connections.items() if "disconnected" not in details)
        return any(isinstance(each, CappedRequest) for each in open_ones)

    def _hurry(self, *_: object) -> None:
        self._is_hurried = True

    async def _wait_while(self, is_busy: Callable[[], bool], seconds: float, may_hurry: bool = False) -> None:
        deadline = twisted_loop.time() + seconds
        while is_busy() and twisted_loop.time() < deadline:
            if may_hurry and self._is_hurried:
                return
            await asyncio.sleep(0.05)


async def _end_other_tasks() -> None:
    """Also waits for those that they start as they end."""
    for task in _other_tasks():
        task.cancel()
    # A task can lose its cancellation to an error at the same moment.
    with suppress(TimeoutError):
        async with asyncio.timeout(_ENDING_SECONDS):
            while tasks := _other_tasks():
                await asyncio.wait(tasks)


def _other_tasks() -> set[asyncio.Task[Any]]:
    return asyncio.all_tasks() - {asyncio.current_task()}
