"""Conversations that take each way in which tool calls become a request."""

from tests.fake_provider import Call, Reply
from tests.released.freezing.site import (
    BINDS_REASONING,
    CLAUDE,
    ECHOES_REASONING,
    GEMINI,
    MODEL,
    SIGNS_REASONING,
    TAKES_NO_TOOLS,
    TAKES_SHORT_CALL_IDS,
)

MAX_CYCLES = 4
MEASURE = {"name": "measure", "description": "Measures a stem.", "input_schema": {"type": "object"}}


def add_to(site):
    for add in (_cycles, _cycle_limit, _odd_calls, _approvals, _own_tools):
        add(site)


def _sum(expression, call_id=None):
    return Call("calculator", {"expression": expression}, call_id)


def _cycles(site):
    chat = site.chat("Tool loops", tools=["search_branches", "calculator"], reasoning_effort="low")
    for model in (CLAUDE, BINDS_REASONING, GEMINI, SIGNS_REASONING, ECHOES_REASONING):
        chat.end = None
        first = Reply("Two sums.", reasoning="Add first.", calls=[_sum("2+3"), _sum("1/0")])
        chat.say("Work it out.", first, Reply(calls=[_sum("5*7")]), Reply("It is 35."), model=model)
        chat.ask_each("Are you sure?", model, TAKES_NO_TOOLS)
    chat.change(tools=[])
    chat.say("And with tools off?", model=MODEL)
    chat.end = None
    chat.say("Call one all the same.", Reply("Trying.", calls=[_sum("1+1")]), Reply("It was not there."))


def _cycle_limit(site):
    chat = site.chat("Too many cycles", tools=["calculator"])
    chat.say("Never stop.", *(Reply(calls=[_sum(f"{number}+1")]) for number in range(MAX_CYCLES)))
    assert chat.end["finish_reason"] == "cycle_limit"
    chat.do("continue", Reply("I have stopped."))


def _odd_calls(site):
    chat = site.chat("Odd calls", tools=["calculator"])
    calls = [
        _sum("1+1", "call_same"),
        _sum("2+2", "an id/with+odd characters"),
        Call("9 made.up", {"é": "榛"}),
        Call("calculator", '{"expression": "3+'),
        Call("calculator", "[1, 2]"),
        Call("calculator", ""),
    ]
    chat.say("Call badly.", Reply(calls=calls), Reply("That went badly."))
    chat.say("Break off.", Reply(calls=[_sum("4+4", "call_same")]), Reply(status=400))
    chat.do("continue", Reply("It is 8."))
    chat.ask_each("Can each of you read that?", MODEL, CLAUDE, GEMINI, TAKES_SHORT_CALL_IDS, TAKES_NO_TOOLS)


def _approvals(site):
    chat = site.chat("Approvals", tools=["sums__add", "sums__fail", "declared__add"])

    def adding(*others):
        return Reply(calls=[Call("sums__add", {"a": 2, "b": 3}), *others])

    chat.say("Add, if I approve.", adding(Call("sums__fail", {}), Call("declared__add", {"a": 1, "b": 1})))
    chat.do("approve", Reply("Five."))
    chat.say("Add, if I deny.", adding())
    chat.do("deny", Reply("Very well."))
    chat.say("Add, if I stop.", adding())
    chat.do("stop")
    chat.say("Add, when I am back.", Reply(calls=[Call("sums__add", {"a": 40, "b": 2})]))
    assert chat.end["status"] == "waiting"
    site.facts["waits_for_approval"] = {"id": chat.end["id"], "result": "42"}


def _own_tools(site):
    chat = site.chat("A script’s tools")

    def ask(text, *calls, **options):
        site.fake.script(Reply(calls=calls))
        turns = [{"role": "user", "parts": [{"type": "text", "text": text}]}]
        place = {"conversation": chat.id, "parent": chat.end and chat.end["id"]}
        answer = site.owner.ok("POST", "/threads", **place, turns=turns, client_tools=[MEASURE], **options)
        [chat.end] = answer["replies"]

    texts = ['{"metres": 4}', " ", "data:text/plain,four"]
    options = {"model": GEMINI, "system_prompt": "For this call alone.", "temperature": 0.2}
    ask("Measure three.", *(Call("measure", {"stem": stem}) for stem in range(3)), **options)
    results = [
        {"call_id": call, "text": text} for call, text in zip(chat.end["calls_to_run"], texts, strict=True)
    ]
    chat.do("tool-results", Reply("Measured."), results=results)
    ask("Measure one more.", Call("measure", {"stem": 4}), model=MODEL)
    site.facts["waits_for_result"] = {"id": chat.end["id"], "call_id": chat.end["calls_to_run"][0]}
