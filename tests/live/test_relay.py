import asyncio

from conversations.layers.relay import RelayLayer
from tests.support.services import Redis, needs_services

pytestmark = needs_services


async def test_the_relay_ends_at_whichever_step_it_is_cancelled():
    """A lost cancellation would hang a command's exit, and keep a server from reconnecting."""
    with Redis() as redis:
        for steps in range(80):
            layer = RelayLayer(redis.url)
            channel = await layer.new_channel()
            await layer.group_add("group", channel)
            for _ in range(steps):
                await layer.group_send("group", {"type": "anything"})
                await asyncio.sleep(0)

            layer._relaying.cancel()
            await asyncio.wait([layer._relaying], timeout=10)
            assert layer._relaying.cancelled(), steps
