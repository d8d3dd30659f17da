"""Conversations that take each way in which words become a request."""

from tests.fake_provider import Reply
from tests.released.freezing.site import BINDS_REASONING, CLAUDE, GEMINI, GPT, MODEL, SIGNS_REASONING
from tests.support import chatgpt
from tests.support.waiting import eventually

DIALECTS = (MODEL, CLAUDE, GEMINI)


def add_to(site):
    for add in (_roles, _endings, _reasoning, _marks, _summaries, _trims, _imported):
        add(site)


def _roles(site):
    chat = site.chat("Roles and scripts, 榛の木", system_prompt="You are a forester.\n\nRéponds brièvement. ")
    chat.say("I spoke first.", role="assistant")
    chat.ask_each("Who began?", *DIALECTS)
    chat.say("  Two in a row,\r\nwith <b>markup</b> & 1~2 *stars*  ", reply=False)
    chat.say("A note of my own.", role="note")
    more = [{"type": "text", "text": " "}, {"type": "text", "text": "بندق, лещина, 榛の木, 🌳, e\u0301"}]
    prompt, _ = chat.say("Name it in any script.", Reply("Noisetier, «фундук» 🌰."), parts=more)
    site.facts["words"] |= {"лещина": prompt["id"], "noisetier": chat.end["id"]}
    chat.change(system_prompt=" ", temperature=1.5, max_tokens=300)
    chat.ask_each("And with other settings?", *DIALECTS, GPT)
    chat.change(system_prompt="You are a joiner.", pinned=True)


def _endings(site):
    chat = site.chat("Replies that end early")
    chat.say("Describe a hazel.", Reply("It has many st", finish="length"))
    chat.do("continue", Reply("ems, and ", finish="length"))
    chat.do("continue", Reply("round leaves."))
    chat.ask_each("Thank you.", *DIALECTS)
    chat.say("Fail at once.", Reply(status=400, message="The request was not liked."))
    chat.say("Be blocked.", Reply("Something unwelcome", finish="content_filter"))
    chat.say("Fail half-way.", Reply("The first half", ending="clean_cut"))
    chat.do("keep")
    chat.say("Be stopped.", Reply(["Stopped in ", "the middle."], pause_after=1), wait=False)
    eventually(lambda: chat.api.turn(chat.end)["text"])
    chat.do("stop")
    chat.do("continue", Reply("the end.", reports_usage=False))
    silent = Reply("Never said.", pause_before_headers=True)
    chat.say("Be stopped before a word.", silent, wait=False)
    assert silent.paused.wait(90)
    chat.do("stop")
    chat.ask_each("What is left?", *DIALECTS)


def _reasoning(site):
    chat = site.chat("Reasoning", reasoning_effort="low")
    models = (CLAUDE, BINDS_REASONING, GEMINI, SIGNS_REASONING, MODEL)
    for number, model in enumerate(models, 1):
        thought = Reply(
            f"Thought {number} is done.", reasoning=f"Weighing {number}.", redacted_reasoning=True
        )
        chat.say(f"Think, {number}.", thought, model=model)
    chat.ask_each("Whose thoughts go back?", *models)
    chat.say(
        "Think, and be cut.", Reply("Signed, and ", reasoning="Once more.", finish="length"), model=CLAUDE
    )
    chat.do("continue", Reply("joined.", reasoning="Going on."))
    chat.say("Think, and say nothing.", Reply(reasoning="Only a thought.", finish="length"))
    chat.say("Was that all?")


def _marks(site):
    chat, api = site.chat("Facts and left out", system_prompt="Be exact."), site.owner
    first, reply = chat.say("The wood is nine acres.")
    api.ok("PUT", f"/turns/{reply['id']}/fact", text="It is on clay.")
    api.ok("PUT", f"/turns/{first['id']}/fact", text="It is nine acres,\nà peu près.")
    aside, _ = chat.say("Forget this aside.")
    api.ok("POST", f"/turns/{aside['id']}/leave-out")
    chat.ask_each("What do you know?", *DIALECTS)
    api.ok("PUT", f"/turns/{reply['id']}/fact", text="It is on chalk.")
    api.ok("POST", f"/turns/{aside['id']}/put-back")
    api.ok("POST", f"/turns/{reply['id']}/leave-out")
    chat.say("And now?")


def _fill(chat, count):
    """With turns of about 100 tokens, and no model call."""
    return [
        chat.say(f"Stool {number}. " + "pole " * 80, role=("user", "assistant")[number % 2], reply=False)[0]
        for number in range(count)
    ]


def _summaries(site):
    chat, api = site.chat("Summaries", system_prompt="Count poles.", context_budget=700), site.owner
    turns = _fill(chat, 8)
    api.ok("POST", f"/turns/{turns[0]['id']}/pin")
    api.ok("POST", f"/turns/{turns[3]['id']}/leave-out")
    api.ok("PUT", f"/turns/{turns[1]['id']}/fact", text="Poles are sold by the dozen.")
    chat.say("How many?", Reply("Stools were counted."), Reply("Many."))
    [summary] = api.ok("GET", f"/conversations/{chat.id}/summaries")
    api.ok("PUT", f"/turns/{summary['turn_id']}/summary", text="Eight stools, by my own count.")
    chat.ask_each("And by your count?", *DIALECTS)
    _fill(chat, 6)
    fork = chat.end
    chat.say("If the summary fails?", Reply(status=400), Reply("Then it is left out."))
    chat.end, never_made = fork, Reply("Too late.", pause_before_headers=True)
    chat.say("If it is stopped?", never_made, wait=False)
    assert never_made.paused.wait(90)
    chat.do("stop")


def _trims(site):
    chat = site.chat("The last turns", context_budget=500, overflow="keep_last", keep_last=3)
    site.owner.ok("POST", f"/turns/{_fill(chat, 6)[1]['id']}/pin")
    chat.ask_each("What is kept?", MODEL, CLAUDE)
    chat.change(archived=True)


def _imported(site):
    texts = ["What is a withy?", "A willow shoot.", "An osier rod.", "What is it for?", "Baskets."]
    site.import_and_go_on([chatgpt.conversation("willows", [None, 0, 0, 1, 3], texts=texts)], "baskets")
