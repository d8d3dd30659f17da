"""A call to the API as plain data, so that it can be made to a release once, and to each later commit."""

import json

from tests.fake_provider import Call, Reply


def make_call(http, fake, call):
    """Returns the status and the answer. The model gives the call's `replies`, and then says its `always`."""
    fake.respond = lambda request: Reply(call.get("always", f"Answer to: {request.last_user_text}"))
    replies = [
        Reply(**reply | {"calls": [Call(**each) for each in reply.get("calls", [])]})
        for reply in call["replies"]
    ]
    fake.script(*replies)
    files = {"file": (call["file"]["name"], call["file"]["text"].encode())} if "file" in call else None
    sent = {name: call.get(name) for name in ("json", "params", "headers")}
    response = http.request(call["method"], call["path"], files=files, **sent)
    for reply in replies:
        if reply.pause_before_headers and response.is_success:
            assert reply.paused.wait(90)
    return {"status": response.status_code, "answer": _answer_of(response, call)}


def _answer_of(response, call):
    media_type = response.headers.get("Content-Type", "").partition(";")[0]
    if "look_for" in call:
        found = [words for words in call["look_for"] if words.encode() in response.content]
        return {"media_type": media_type, "found": found}
    if media_type == "text/event-stream":
        return {"events": _events_of(response.text)}
    return response.json() if response.content else None


def _events_of(stream):
    """Where a text is cut into deltas is chance, so those in a row are joined."""
    events = []
    for block in stream.strip().split("\n\n"):
        fields = dict(line.split(": ", 1) for line in block.split("\n"))
        name, data = fields["event"], json.loads(fields["data"])
        if name == "delta" and events[-1]["event"] == name and events[-1]["data"]["type"] == data["type"]:
            events[-1]["data"]["text"] += data["text"]
        else:
            events.append({"event": name, "data": data})
    return events


def answer_the_client(request):
    """The model, as the Python client's examples need it."""
    if request.last_user_text == "Fail.":
        return Reply(status=400)
    if request.tools and not request.tool_results:
        return Reply(calls=[Call("height_of", {"species": "hazel", "years": 8})])
    return Reply("Hazel, of course.")
