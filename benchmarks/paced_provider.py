"""A provider on loopback that keeps to its pace however busy the machine is. It runs in its own process."""

import asyncio
import random
import re
import sys
from dataclasses import dataclass
from functools import cache, partial

from aiohttp import web

from benchmarks.hostile import SHAPES, hostile_reply
from benchmarks.prose import Language
from tests.fake_provider.anthropic import Anthropic
from tests.fake_provider.dialect import Dialect
from tests.fake_provider.exchange import ChatRequest, Reply
from tests.fake_provider.openai import OpenAI

MODEL = "model-a"
VARIANTS = 10
_HOSTILE_TOKEN_LENGTH = 4000
_PROMPT = re.compile(r"Write (\d+) tokens of (\w+), (\d+) a second")


@dataclass(frozen=True)
class Order:
    """What to stream. The prompt carries it, so that any app can pass it on."""

    tokens: int
    shape: str = "prose"
    rate: int = 50

    @property
    def prompt(self) -> str:
        return f"Write {self.tokens} tokens of {self.shape}, {self.rate} a second"

    @property
    def seconds(self) -> float:
        return self.tokens / self.rate


_language = cache(Language)


@cache
def _events(dialect: Dialect, order: Order, variant: int) -> list[bytes]:
    request = ChatRequest(dialect.name, MODEL, "", {"stream_options": {"include_usage": True}}, {})
    if order.shape in SHAPES:
        reply = Reply(hostile_reply(order.shape, order.tokens, _HOSTILE_TOKEN_LENGTH))
    else:
        reply = Reply(_language().reply(order.shape, order.tokens))
    first, *middle, last = dialect.chunks(request, reply)
    events = [dialect.opening(request, reply) + first, *middle, last + dialect.closing(request, reply)]
    return [each.encode() for each in events]


async def _chat(dialect: Dialect, http: web.Request) -> web.StreamResponse:
    *_, (tokens, shape, rate) = _PROMPT.findall(await http.text())
    order, loop = Order(int(tokens), shape, int(rate)), asyncio.get_running_loop()
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    events = _events(dialect, order, random.randrange(VARIANTS))
    await response.prepare(http)
    started = loop.time()
    for number, event in enumerate(events):
        if (early := started + number / order.rate - loop.time()) > 0:
            await asyncio.sleep(early)
        await response.write(event)
    return response


async def _prepare(dialects: list[Dialect], http: web.Request) -> web.Response:
    """Writes an order's replies beforehand, which would otherwise delay the first tokens."""
    order = Order(**await http.json())
    for dialect in dialects:
        for variant in range(VARIANTS):
            _events(dialect, order, variant)
    return web.Response()


def main(port: str) -> None:
    app, openai, anthropic = web.Application(client_max_size=2**28), OpenAI(), Anthropic()

    async def models(http: web.Request) -> web.Response:
        dialect = anthropic if "anthropic-version" in http.headers else openai
        return web.json_response(dialect.listing([MODEL], http.query))

    app.router.add_post("/v1/chat/completions", partial(_chat, openai))
    app.router.add_post("/v1/messages", partial(_chat, anthropic))
    app.router.add_post("/prepare", partial(_prepare, [openai, anthropic]))
    app.router.add_get("/v1/models", models)
    options = {"backlog": 1024, "access_log": None, "print": None, "handler_cancellation": True}
    web.run_app(app, host="127.0.0.1", port=int(port), shutdown_timeout=0.1, **options)


if __name__ == "__main__":
    main(*sys.argv[1:])
