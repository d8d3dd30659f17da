"""Uses what the tables of python.md name and its examples do not. The model says "Hazel, of course."."""

import os
from pathlib import Path

import coppice
from coppice import Client, File, Message, Reasoning, Text, Thread, Tool, ToolCall, ToolResult


def has(value, names):
    for name in names.split():
        getattr(value, name)


def height_of(species: str, years: int) -> float:
    return years / 2


has(coppice, "Part Result Stream ToolExecution Usage")
with Client(os.environ["COPPICE_URL"], os.environ["COPPICE_TOKEN"], timeout=600) as client:
    tool = Tool(height_of, name="height_of", description="How tall a tree grows.")
    assert tool.input_schema["required"] == ["species", "years"]
    options = {"system_prompt": "Be brief.", "temperature": 0.5, "reasoning_effort": "low"}
    result = client.generate("How tall?", tools=[tool], approve=lambda call: True, **options)
    has(result, "messages response text usage cycles tool_executions finish_reason notices url")
    has(result.usage, "input_tokens output_tokens total_tokens cache_read_tokens cache_write_tokens")
    has(result.usage, "estimated cost")
    has(result.response, "role parts text files id conversation_id status model created_at metadata")
    call, answer, text = result.response.parts
    assert (type(call), type(answer), type(text)) == (ToolCall, ToolResult, Text)
    assert (call.name, call.arguments["years"], text.text) == ("height_of", 8, "Hazel, of course.")
    assert (answer.call_id, answer.text, answer.is_error) == (call.id, "4.0", False)
    has(answer, "seconds")

    thread = client.open_thread(result.response.conversation_id, through=result.response.id)
    assert thread[-1] == result.response
    assert thread.tail(1) == Thread([result.response])
    assert thread.id != thread.conversation_id
    thread.append(Message.user("More."))
    thread.clear()
    assert len(thread) == 0

    with client.stream(client.new_thread(model=result.response.model), "Go on.") as stream:
        assert "".join(piece.text for piece in stream) == "Hazel, of course."
        assert stream.stop().text == "Hazel, of course."

    try:
        client.generate("Fail.")
    except coppice.ReplyFailed as error:
        failure = error
    assert (failure.kind, failure.result.response.status) == ("refused", "failed")

leaf = File.from_path("leaf.png")
assert (leaf.data, leaf.name, leaf.media_type) == (Path("leaf.png").read_bytes(), "leaf.png", "image/png")
assert Reasoning("Hm.").text == "Hm."
for error_type in (coppice.ConnectionFailed, coppice.RequestRefused, coppice.ReplyFailed):
    assert issubclass(error_type, coppice.CoppiceError)
