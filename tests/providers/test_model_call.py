import asyncio

from conversations.core.requests import ModelRequest
from conversations.generation.call import ModelCall
from conversations.generation.output import Output
from conversations.providers.protocol import Endpoint
from conversations.providers.remote import RemoteProvider
from tests.fake_provider import Reply


async def test_a_burst_of_chunks_gives_other_tasks_turns(fake):
    fake.script(Reply(["x"] * 500))
    provider = RemoteProvider(Endpoint("lab", "openrouter", fake.openai_url, fake.key), 60)
    output = Output()
    request = ModelRequest("model-a", [{"role": "user", "content": "go"}])
    call = asyncio.create_task(ModelCall(provider, request, output).complete())
    lengths_seen = set()
    while not call.done():
        lengths_seen.add(output.transcript.length)
        await asyncio.sleep(0)
    assert (len(lengths_seen) > 10, output.transcript.length) == (True, 500)
