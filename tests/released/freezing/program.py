"""A program that calls every route as the release's docs describe it. Its calls and answers are kept."""

from uuid import UUID

from tests.released.calls import make_call
from tests.released.freezing.site import MODEL
from tests.released.freezing.tool_calls import MEASURE
from tests.support.api import Api

OTHER_MODEL = "stored/model-b"
FORMATS = ("coppice", "html", "markdown", "upp", "openai", "xs", "openwebui")
FAILURE, SILENCE = {"status": 400}, {"pause_before_headers": True}


class Program:
    """Each subject stands alone, so that a break in one hides nothing in the others."""

    def __init__(self, http, fake):
        self.http, self.fake, self.calls = http, fake, []

    def __call__(self, route, *replies, expect=(200, 204), **call):
        method, path = route.split()
        call |= {"method": method, "path": path, "replies": replies}
        outcome = make_call(self.http, self.fake, call)
        assert outcome["status"] in expect, (route, outcome)
        self.calls.append({"call": call, **outcome})
        return outcome["answer"]

    def add(self, route, *replies, **body):
        """Returns the ids of the turns that it adds."""
        added = self(route, *replies, json=body)
        return [turn["id"] for turn in (added["turn"], *added["replies"]) if turn]

    def start(self, *replies, **options):
        """Returns a new conversation's path, its first prompt and the reply."""
        chat = f"/conversations/{self('POST /conversations', json={'model': MODEL, **options})['id']}"
        replies = replies or [{"text": "Hazel, or hornbeam."}]
        return chat, *self.add(f"POST {chat}/turns", *replies, parent=None, text="Name a tree.")


def calls_to(server, site):
    """As the admin, who has no conversations."""
    http, calls = Api(server.url, site.facts["tokens"]["admin"]).http, {}
    for subject in (_conversations, _turns, _marks, _branches, _replays, _trash, _files, _tools, _errors):
        subject(program := Program(http, site.fake))
        calls[subject.__name__.removeprefix("_")] = program.calls
    return calls


def _conversations(call):
    options = {"temperature": 0.5, "max_tokens": 99, "reasoning_effort": "low", "tools": ["calculator"]}
    options |= {"context_budget": 5000, "overflow": "keep_last", "keep_last": 4}
    chat, _, reply = call.start(title="Woodland", system_prompt="Be brief.", **options)
    preset = call(f"POST {chat}/preset", json={"name": "Brief"})["id"]
    call("GET /presets")
    call("POST /conversations", json={"preset": preset, "title": "From a preset"})
    call(f"DELETE /presets/{preset}")
    call("GET /conversations", params={"limit": 1, "offset": 1})
    call(f"PATCH {chat}", json={"title": "Copse", "model": OTHER_MODEL, "pinned": True, "archived": True})
    call("GET /conversations", params={"archived": True})
    for route in (
        chat,
        f"{chat}/thread",
        f"/turns/{reply}",
        f"/turns/{reply}/path",
        f"/turns/{reply}/request",
    ):
        call(f"GET {route}")
    call("GET /search", params={"q": "hornbeam", "conversation": chat.rpartition("/")[2], "limit": 5})
    call("GET /models", may_grow=True)
    call("GET /tools", may_grow=True)


def _turns(call):
    chat, prompt, reply = call.start()
    call(f"POST {chat}/preview", json={"parent": reply, "text": "And another?"})
    call.add(f"POST {chat}/turns", parent=reply, text="A note.", role="note")
    call.add(f"POST {chat}/turns", parent=reply, parts=[{"type": "text", "text": "Not yet."}], reply=False)
    call.add(f"POST /turns/{prompt}/edit", text="Name a shrub.", models=[MODEL, OTHER_MODEL])
    [cut] = call.add(f"POST /turns/{reply}/regenerate", {"text": "A ha", "finish": "length"}, model=MODEL)
    call.add(f"POST /turns/{cut}/continue", {"text": "zel."})
    [failed] = call.add(f"POST /turns/{prompt}/regenerate", {"text": "Half", "ending": "clean_cut"})
    call(f"POST /turns/{failed}/keep")
    [running] = call.add(f"POST /turns/{reply}/regenerate", SILENCE, wait=False)
    call(f"POST /turns/{running}/stop")
    call(f"POST /turns/{reply}/split")
    once = {"json": {"parent": reply, "text": "Once."}, "headers": {"Idempotency-Key": "once"}}
    assert call(f"POST {chat}/turns", **once) == call(f"POST {chat}/turns", **once)
    call(f"GET {chat}/thread", params={"through": cut})


def _marks(call):
    chat, prompt, reply = call.start(context_budget=700)
    for mark in ("star", "unstar", "pin", "unpin", "leave-out", "put-back"):
        call(f"POST /turns/{prompt}/{mark}")
    call(f"PUT /turns/{prompt}/fact", json={"text": "It is on clay."})
    call(f"PUT /turns/{reply}/rating", json={"rating": "good"})
    call(f"POST /turns/{reply}/report", json={"reason": "It cannot decide."})
    call(f"PUT /turns/{reply}/name", json={"name": "Hazel"})
    call(f"PUT {chat}/main-line", json={"turn": reply})
    token = call(f"POST /turns/{reply}/share", json={"title": "Trees", "whole_tree": True})["token"]
    call("GET /shares")
    call(f"DELETE /shares/{token}")
    # One reply is past the budget by itself, so any way of counting tokens cuts below it.
    _, end = call.add(f"POST {chat}/turns", {"text": ["pole " * 650]}, parent=reply, text="Count.")
    call(f"POST {chat}/turns", json={"parent": end, "text": "How many?"}, always="Many poles.")
    call(f"GET {chat}/summaries")
    call(f"PUT /turns/{end}/summary", json={"text": "Poles, by my own count."})


def _branches(call):
    chat, _, trunk = call.start()
    _, main = call.add(f"POST {chat}/turns", {"text": "In hedges."}, parent=trunk, text="Where?")
    question = {"quote": "hornbeam", "text": "What is that?", "occurrence": 0}
    _, aside = call.add(f"POST /turns/{trunk}/ask", {"text": "In woods."}, **question)
    call(f"GET {chat}/compare", params={"turns": [main, aside]})
    call(f"GET /turns/{main}/difference/{aside}")
    note = call(f"POST /turns/{main}/draft-note", {"text": "It grows in woods."}, json={"sources": [aside]})
    end = call(f"POST /turns/{main}/bring-back", json={"sources": [aside], "text": note["text"]})["id"]
    call(f"POST {chat}/advance", json={"parents": [end, aside], "text": "Sure?"}, always="Yes.")


def _replays(call):
    chat, prompt, reply = call.start()
    _, end = call.add(f"POST {chat}/turns", parent=reply, text="Where?")
    plan = {"onto": None, "from": prompt, "model": OTHER_MODEL}
    call(f"POST /turns/{end}/replay/estimate", json=plan)
    replay = call(f"POST /turns/{end}/replay", FAILURE, json=plan)["id"]
    call(f"GET /replays/{replay}")
    call(f"POST /replays/{replay}/resume", json={"model": OTHER_MODEL, "wait": True})
    call(f"POST /turns/{prompt}/edit-and-replay", json={"text": "A shrub.", "last": end})
    running = call(f"POST /turns/{end}/replay", SILENCE, json={"onto": None, "wait": False})["id"]
    # Its reply ends in its own time.
    assert call(f"POST /replays/{running}/stop", unsettled=["turns"])["status"] == "stopped"


def _trash(call):
    chat, prompt, reply = call.start()
    first, second, third = (call.add(f"POST /turns/{prompt}/edit", text=text)[0] for text in "123")
    call(f"DELETE /turns/{first}")
    call("GET /trash")
    call(f"POST /turns/{first}/restore")
    pruned = call(f"POST {chat}/prune", json={"turns": [second, third]})
    call(f"DELETE /trash/turns/{pruned['turn_id']}")
    call(f"POST /turns/{reply}/keep-only")
    call("DELETE /trash")
    for route in (f"DELETE {chat}", f"POST {chat}/restore", f"GET {chat}", f"DELETE {chat}"):
        call(route)
    call(f"DELETE /trash{chat}")
    call("GET /trash")


def _files(call):
    chat, _, reply = call.start()
    upload = call("POST /uploads", file={"name": "notes.txt", "text": "Cut every seven years."})
    sha256, parts = upload["part"]["sha256"], [{"type": "file", "upload": upload["id"]}]
    prompt, end = call.add(f"POST {chat}/turns", {"text": "Yes."}, parent=reply, text="True?", parts=parts)
    call(f"GET /turns/{prompt}/files/{sha256}", look_for=["Cut every seven years."])
    call.add(f"POST /turns/{prompt}/edit", text="And without?", without_files=[sha256], reply=False)
    words = ["hornbeam", "And without?", "frames.jsonl"]
    for name in FORMATS:
        call(f"GET {chat}/export", params={"format": name}, look_for=words)
    call(f"GET /turns/{end}/export", params={"format": "markdown"}, look_for=words)
    call("GET /export", look_for=words)


def _tools(call):
    def calling(name, **arguments):
        return {"calls": [{"name": name, "arguments": arguments, "id": "call_1"}]}

    chat, prompt, reply = call.start(calling("sums__add", a=2, b=3), tools=["sums__add", "calculator"])
    call.add(f"POST /turns/{reply}/approve", {"text": "Five."}, call_id="call_1")
    call(f"GET /turns/{reply}/request", params={"cycle": 1})
    [denied] = call.add(f"POST /turns/{prompt}/regenerate", calling("sums__add", a=1, b=1))
    call.add(f"POST /turns/{denied}/deny", {"text": "Very well."})
    [stopped] = call.add(f"POST /turns/{prompt}/regenerate", calling("sums__add", a=1, b=2))
    call(f"POST /turns/{stopped}/stop")
    streamed = calling("calculator", expression="6*7"), {"text": "It is 42.", "reasoning": "A sum."}
    call(f"POST {chat}/turns", *streamed, json={"parent": None, "text": "Multiply.", "stream": True})
    turns = [{"role": "user", "parts": [{"type": "text", "text": "Measure it."}]}]
    thread = {"title": "A script", "system_prompt": "Use metres.", "temperature": 0.2, "model": MODEL}
    thread |= {"parent": None, "turns": turns, "client_tools": [MEASURE]}
    _, waiting = call.add("POST /threads", calling("measure", stem=1), **thread)
    result = {"call_id": "call_1", "text": "4", "is_error": False, "seconds": 0.5}
    call.add(f"POST /turns/{waiting}/tool-results", {"text": "Four metres."}, results=[result])


def _errors(call):
    chat, _, reply = call.start()
    call("GET /conversations", headers={"Authorization": "Bearer wrong"}, expect=[401])
    call(f"GET /turns/{UUID(int=0)}", expect=[404])
    call(f"POST /turns/{reply}/approve", expect=[409])
    call(f"POST {chat}/turns", json={"text": "No parent."}, expect=[422])
