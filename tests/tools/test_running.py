import asyncio

import pytest

from conversations.core.errors import Invalid
from conversations.core.parts import ToolCall
from conversations.core.requests import ToolSpec
from conversations.tools.protocol import ToolOutput
from conversations.tools.running import MAX_OUTPUT_CHARACTERS, run_call
from tests.tools.servers import ANN


class Scripted:
    spec = ToolSpec(name="scripted", description="", input_schema={})

    def __init__(self, outcome=None):
        """With no outcome, it hangs."""
        self.outcome = outcome
        self.received = []
        self.started = asyncio.Event()

    async def call(self, arguments, asker):
        self.received.append(arguments)
        self.started.set()
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return self.outcome or await asyncio.Future()


def run(tool, arguments="{}", seconds=60):
    return run_call(tool, ToolCall(id="call_1", name="scripted", arguments=arguments), ANN, seconds)


@pytest.mark.parametrize(("written", "read"), [('{"a": [1]}', {"a": [1]}), ("", {}), (" \n", {})])
async def test_a_call_gives_its_result(written, read):
    tool = Scripted(ToolOutput.saying("done"))
    result = await run(tool, written)
    assert (result.call_id, result.text, result.is_error) == ("call_1", "done", False)
    assert result.seconds is not None
    assert tool.received == [read]


@pytest.mark.parametrize("written", ['{"a": ', "[1]", "3", '{"a": NaN}', '{"a": "\\ud800"}', "[" * 5000])
async def test_bad_arguments_never_reach_the_tool(written):
    tool = Scripted(ToolOutput.saying("done"))
    result = await run(tool, written)
    assert result.is_error
    assert "JSON object" in result.text
    assert not tool.received


async def test_an_unknown_tool_is_named():
    result = await run(None)
    assert result.is_error
    assert 'no tool named "scripted"' in result.text


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (Invalid("Try less."), "Try less."),
        (KeyError("private"), "The tool failed unexpectedly (KeyError)."),
        (TimeoutError(), "The tool failed unexpectedly (TimeoutError)."),
    ],
)
async def test_a_failure_becomes_an_error_result(error, said):
    result = await run(Scripted(error))
    assert (result.text, result.is_error) == (said, True)


async def test_a_hanging_tool_is_given_up():
    result = await run(Scripted(), seconds=0.01)
    assert result.is_error
    assert "within 0.01 seconds" in result.text


async def test_cancelling_is_not_swallowed():
    tool = Scripted()
    task = asyncio.create_task(run(tool))
    await tool.started.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


@pytest.mark.parametrize("is_error", [False, True])
async def test_output_is_never_empty(is_error):
    result = await run(Scripted(ToolOutput.saying(" \n", is_error=is_error)))
    assert result.text.strip()
    assert result.is_error == is_error


async def test_output_is_storable():
    assert (await run(Scripted(ToolOutput.saying("a\0b\ud800")))).text == "a\ufffdb\ufffd"


async def test_long_output_is_cut_and_says_so():
    kept, note = (await run(Scripted(ToolOutput.saying("x" * 100_000)))).text.split("\n\n")
    assert kept == "x" * MAX_OUTPUT_CHARACTERS
    assert "of 100,000 characters" in note
