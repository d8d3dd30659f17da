"""Makes a sender wait for a slow client. Daphne would keep all that the client has not read in memory."""

import asyncio
import logging
from typing import Any

from daphne.ws_protocol import WebSocketProtocol

from conversations import metrics

logger = logging.getLogger(__name__)

STALL_SECONDS = 60
# A tab sends one short message each time that it moves.
_LONGEST_MESSAGE_BYTES, _MOST_UNREAD_MESSAGES = 4096, 500


class Valve:
    """To Twisted this is a producer, which it pauses while more than 64 kB is unsent."""

    def __init__(self, transport: Any) -> None:
        self._transport = transport
        self._is_open = asyncio.Event()
        self._is_open.set()

    def pauseProducing(self) -> None:  # noqa: N802
        self._is_open.clear()

    def resumeProducing(self) -> None:  # noqa: N802
        self._is_open.set()

    stopProducing = resumeProducing  # noqa: N815

    async def wait(self) -> None:
        if self._is_open.is_set():
            return
        try:
            async with asyncio.timeout(STALL_SECONDS):
                await self._is_open.wait()
        except TimeoutError:
            logger.info("Cut off a client that had stopped reading")
            metrics.STALLED_CLIENTS.inc()
            self._transport.abortConnection()


class BoundedSocket(WebSocketProtocol):  # type: ignore[misc]
    """While a consumer waits for its valve, Daphne queues whatever the client goes on sending."""

    def onMessage(self, payload: bytes, is_binary: bool) -> None:  # noqa: N802
        if len(payload) > _LONGEST_MESSAGE_BYTES or self.application_queue.qsize() > _MOST_UNREAD_MESSAGES:
            self.dropConnection(abort=True)
        else:
            super().onMessage(payload, is_binary)

    def serverSend(self, content: str | bytes, binary: bool = False) -> None:  # noqa: N802
        # Daphne counts a socket as connected until its closing handshake is over, and autobahn would raise.
        if self.state not in (self.STATE_CLOSING, self.STATE_CLOSED):
            super().serverSend(content, binary)


def socket_valve(socket: Any) -> Valve:
    valve = Valve(socket.transport)
    # The HTTP connection that it was upgraded from is still registered.
    socket.transport.unregisterProducer()
    socket.transport.registerProducer(valve, True)
    return valve


def response_valve(request: Any) -> Valve:
    valve = Valve(request.transport)
    request.registerProducer(valve, True)
    return valve
