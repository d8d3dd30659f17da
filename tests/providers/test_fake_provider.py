"""Other tests prove nothing unless the fake refuses what real providers refuse."""

import httpx
import pytest

from tests.fake_provider import Call, Reply

USER = {"role": "user", "content": "Hi"}
SYSTEM = {"role": "system", "content": "Be brief."}
OPENAI = "/v1/chat/completions"
ANTHROPIC = "/v1/messages"
GEMINI = "/v1beta/models/model-a:streamGenerateContent"

IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
BUDGET = {"type": "enabled", "budget_tokens": 1024}
FORGED = {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}
GEMINI_USER = {"role": "user", "parts": [{"text": "Hi"}]}
GEMINI_CALL = {"functionCall": {"name": "f", "args": {}}}
GEMINI_RESULT = {"role": "user", "parts": [{"functionResponse": {"name": "f", "response": {}}}]}


def openai_call(call_id="a", arguments="{}"):
    call = {"id": call_id, "type": "function", "function": {"name": "f", "arguments": arguments}}
    return {"role": "assistant", "tool_calls": [call]}


def openai_result(call_id="a"):
    return {"role": "tool", "tool_call_id": call_id, "content": "4"}


def anthropic(*messages, **settings):
    tools = [{"name": "f", "input_schema": {"type": "object"}}]
    return {"messages": [USER, *messages], "max_tokens": 2000, "tools": tools, **settings}


def anthropic_call(call_id="a", before=()):
    call = {"type": "tool_use", "id": call_id, "name": "f", "input": {}}
    return {"role": "assistant", "content": [*before, call]}


def anthropic_result(call_id="a"):
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": "4"}]}


def gemini(*calls):
    return {"contents": [GEMINI_USER, {"role": "model", "parts": list(calls)}, GEMINI_RESULT]}


@pytest.mark.parametrize(
    ("path", "body", "reason"),
    [
        (OPENAI, {"messages": []}, "empty array"),
        (OPENAI, {"messages": [USER | {"thinking_blocks": []}]}, "Unknown parameter"),
        (OPENAI, {"messages": [USER | {"content": ""}]}, "must not be empty"),
        (OPENAI, {"messages": [USER, USER]}, "must alternate"),
        (OPENAI, {"messages": [USER, SYSTEM]}, "at the beginning"),
        (OPENAI, {"messages": [USER, openai_call(), USER]}, "must be followed by tool messages"),
        (OPENAI, {"messages": [USER, openai_result()]}, "must be a response"),
        (OPENAI, {"messages": [USER, openai_call("a" * 41), openai_result("a" * 41)]}, "length is 40"),
        (OPENAI, {"messages": [USER, openai_call(arguments='{"a'), openai_result()]}, "JSON object"),
        (OPENAI, {"messages": [USER, openai_call(), openai_result(), USER]}, "must alternate"),
        (OPENAI, {"messages": [USER | {"content": [IMAGE]}], "model": "a-text-only"}, "image or file"),
        (ANTHROPIC, anthropic(anthropic_call(), USER), "without `tool_result`"),
        (ANTHROPIC, anthropic(anthropic_result()), "unexpected `tool_use_id`"),
        (ANTHROPIC, anthropic(anthropic_call("f.x:0"), anthropic_result("f.x:0")), "match pattern"),
        (ANTHROPIC, anthropic(*[anthropic_call(), anthropic_result()] * 2), "must be unique"),
        (ANTHROPIC, anthropic(anthropic_call(before=[FORGED]), anthropic_result()), "Invalid `signature`"),
        (ANTHROPIC, anthropic(anthropic_call(), anthropic_result(), thinking=BUDGET), "Expected `thinking`"),
        (ANTHROPIC, anthropic(thinking=BUDGET, max_tokens=1024), "must be greater"),
        (ANTHROPIC, anthropic(thinking=BUDGET, temperature=0.5), "only be set to 1"),
        (GEMINI, gemini(GEMINI_CALL), "missing a thought_signature"),
        (GEMINI, gemini(GEMINI_CALL | {"thoughtSignature": "c2ln"}), "Corrupted"),
        (GEMINI, gemini(GEMINI_CALL, GEMINI_CALL), "number of function response parts"),
        (ANTHROPIC, {"messages": [USER]}, "max_tokens"),
        (ANTHROPIC, {"messages": [], "max_tokens": 1}, "at least one"),
        (ANTHROPIC, {"messages": [USER | {"content": " "}], "max_tokens": 1}, "non-empty"),
        (ANTHROPIC, {"messages": [USER | {"id": 1}], "max_tokens": 1}, "Extra inputs"),
        (GEMINI, {"contents": []}, "not specified"),
        (GEMINI, {"contents": [{"role": "user", "parts": [{"text": ""}]}]}, "text parameter"),
    ],
)
def test_refusals(other, path, body, reason):
    response = httpx.post(other.url + path, json=body)
    assert response.status_code == 400
    assert reason in response.json()["error"]["message"]
    assert reason in other.requests[0].refused


@pytest.mark.parametrize(("system", "status"), [("First", 200), ("Changed", 400)])
def test_newer_claude_models_bind_a_signature_to_what_came_before_it(other, system, status):
    other.script(Reply(reasoning="Hm.", calls=[Call("f")]))
    shown = {"type": "adaptive", "display": "summarized"}
    httpx.post(
        other.url + ANTHROPIC, json=anthropic(model="claude-sonnet-5-5", system="First", thinking=shown)
    )
    [signature] = other.signatures["anthropic"]
    loop = anthropic_call(before=[FORGED | {"signature": signature}]), anthropic_result()
    body = anthropic(*loop, model="claude-sonnet-5-5", system=system)
    assert httpx.post(other.url + ANTHROPIC, json=body).status_code == status
