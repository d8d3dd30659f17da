"""Deals connections out to the servers in turn, as a load balancer does, and can cut them."""

import asyncio
import threading
from contextlib import suppress
from itertools import count


class Proxy:
    def __init__(self, ports):
        self._ports, self._turn, self._open = ports, count(), []

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        starting = asyncio.start_server(self._relay, "127.0.0.1", 0)
        self._server = asyncio.run_coroutine_threadsafe(starting, self._loop).result()
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def cut(self, chance, share):
        """Returns how many it cut, whatever they were in the middle of."""
        chosen = [ends for ends in list(self._open) if chance.random() < share]
        for ends in chosen:
            for end in ends:
                self._loop.call_soon_threadsafe(end.transport.abort)
        return len(chosen)

    async def _relay(self, client_reader, client):
        first = next(self._turn) % len(self._ports)
        for port in self._ports[first:] + self._ports[:first]:
            with suppress(OSError):
                server_reader, server = await asyncio.open_connection("127.0.0.1", port)
                break
        else:
            client.close()
            return
        self._open.append((client, server))
        with suppress(asyncio.CancelledError):
            await asyncio.gather(_copy(client_reader, server), _copy(server_reader, client))
        self._open.remove((client, server))

    async def _close(self):
        self._server.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)


async def _copy(reader, writer):
    try:
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
                await writer.drain()
    finally:
        writer.close()
