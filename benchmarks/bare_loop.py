"""Reads streams with `litellm.acompletion` and does nothing else. Prints its CPU seconds per 1,000 tokens."""

import asyncio
import sys
import time

from benchmarks.paced_provider import MODEL, Order
from conversations.providers.litellm.setup import load_litellm


async def read(dialect: str, url: str, order: Order) -> None:
    import litellm

    messages = [{"role": "user", "content": order.prompt}]
    options = {"stream": True, "stream_options": {"include_usage": True}, "max_tokens": 16_000}
    async for _ in await litellm.acompletion(
        f"{dialect}/{MODEL}", messages, api_base=url, api_key="fake-key", **options
    ):
        pass


async def main(dialect: str, url: str, streams: str, tokens: str) -> None:
    load_litellm()
    await read(dialect, url, Order(20))
    before = time.process_time()
    await asyncio.gather(*(read(dialect, url, Order(int(tokens))) for _ in range(int(streams))))
    print((time.process_time() - before) / (int(streams) * int(tokens)) * 1000)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
