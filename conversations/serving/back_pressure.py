"""Makes a sender wait for a slow client. Daphne would keep all that the client has not read in memory."""

import asyncio
import logging
from typing import Any

from conversations import metrics

logger = logging.getLogger(__name__)

STALL_SECONDS = 60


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
            await asyncio.wait_for(self._is_open.wait(), STALL_SECONDS)
        except TimeoutError:
            logger.info("Cut off a client that had stopped reading")
            metrics.STALLED_CLIENTS.inc()
            self._transport.abortConnection()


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
