import pytest

from conversations.context.summaries import CUT_SHORT, SUMMARY_INSTRUCTION
from conversations.models import Connection, UsageRecord
from tests.fake_provider import Call, Reply
from tests.fake_provider.dialect import text_of
from tests.formats import samples
from tests.support.people import client_for

PADDING = " and so on" * 10


def is_summary(request):
    return request.last_user_text.startswith(SUMMARY_INSTRUCTION[:20])


def all_text(request):
    return "\n".join(text for _, text in request.messages)


def messages_of(record):
    return [(message["role"], text_of(message["content"])) for message in record["messages"]]


@pytest.fixture
def fake(fake):
    def respond(request):
        number = sum(map(is_summary, fake.requests))
        return Reply([f"Summary {number}." if is_summary(request) else f"Noted{PADDING}"])

    fake.respond = respond
    return fake


def talk(api, conversation, parent, numbers):
    turns = []
    for number in numbers:
        turns += api.send(conversation, turns[-1] if turns else parent, f"<{number}>{PADDING}")
    return turns


def test_200_turns_on_a_small_budget(api, fake):
    conversation = api.create(context_budget=600, system_prompt="Be brief.")
    name, reply = api.send(conversation, None, "My cat is called Juniper.")
    api.ok("POST", f"/turns/{name['id']}/pin")
    api.ok("PUT", f"/turns/{reply['id']}/fact", text="The dog is Moss.")
    turns = [name, reply, *talk(api, conversation, reply, range(99))]
    assert (len(turns), {turn["status"] for turn in turns}) == (200, {"complete"})

    asked = [request for request in fake.requests if not is_summary(request)]
    summaries = len(fake.requests) - len(asked)
    for kept in ("Be brief.", "Juniper", "Moss", f"Summary {summaries}.", "<98>"):
        assert kept in all_text(asked[-1])
    assert "<50>" not in all_text(asked[-1])
    sizes = [len(all_text(request)) for request in asked]
    assert max(sizes[50:]) <= max(sizes[:50]) * 1.05 <= 600 * 4
    assert 5 < summaries < 30

    api.send(conversation, turns[2], "a fork")
    assert [text for _, text in fake.requests[-1].messages][1:] == [
        name["text"],
        reply["text"],
        f"<0>{PADDING}\n\na fork",
    ]
    assert "Summary" not in all_text(fake.requests[-1])
    for request, turn in zip(asked, turns[1::2], strict=True):
        assert messages_of(api.request_of(turn)) == request.messages

    usage = api.ok("GET", f"/conversations/{conversation}")["usage"]
    assert usage["input_tokens"] == sum(request.input_tokens for request in fake.requests)


def test_a_summary_is_shared_below_its_end_editable_and_unused_above_it(api, fake):
    conversation = api.create(context_budget=380)
    turns = talk(api, conversation, None, range(7))
    [summary] = api.ok("GET", f"/conversations/{conversation}/summaries")
    end = next(index for index, turn in enumerate(turns) if turn["id"] == summary["turn_id"])
    before = api.request_of(turns[-1])

    api.ok("PUT", f"/turns/{summary['turn_id']}/summary", text="My own summary.")
    api.edit(turns[-2], f"a sibling{PADDING}")
    assert "My own summary." in all_text(fake.requests[-1])
    assert not is_summary(fake.requests[-2])
    assert api.request_of(turns[-1]) == before

    copy = api.ok("POST", f"/turns/{turns[-1]['id']}/split")
    assert api.request_of(copy["turns"][-1]) == before

    talk(api, conversation, turns[end - 2], range(100, 108))
    later = [request for request in fake.requests if "<100>" in all_text(request)]
    assert any(map(is_summary, later))
    assert not any(summary["text"] in all_text(r) or "My own" in all_text(r) for r in later)


def test_siblings_that_start_together_pay_for_one_summary(api, fake):
    conversation = api.create(context_budget=380)
    turns = talk(api, conversation, None, range(6))
    api.send(conversation, turns[-1], PADDING, models=["openai/model-a", "anthropic/model-a"])
    [summary] = api.ok("GET", f"/conversations/{conversation}/summaries")
    assert all(summary["text"] in all_text(request) for request in fake.requests[-2:])
    calls = UsageRecord.objects.filter(conversation_id=conversation, purpose="summary")
    assert len({call.turn_id for call in calls}) == 1


def give_a_small_window():
    overrides = {"model_overrides": {"unlisted": {"window": 2000}}}
    Connection.objects.update_or_create(overrides, name="openai", kind="openai", from_environment=True)


def summarised_at_a_small_budget(api, words):
    conversation = api.create(model="openai/unlisted")
    prompt, *_ = api.send(conversation, None, f"First {'word ' * words}last", reply=False)
    [reply] = api.send(conversation, prompt, "I see.", role="assistant", reply=False)
    api.ok("PATCH", f"/conversations/{conversation}", context_budget=1000)
    return api.send(conversation, reply, "And now?")[1]


def test_a_small_budget_does_not_keep_a_model_with_no_known_window_from_summarising(api, fake):
    assert summarised_at_a_small_budget(api, 16_000)["notices"] == []
    *summarising, answering = fake.requests
    assert sum(request.last_user_text.count("word ") for request in summarising) > 15_990
    assert len(summarising) == 6
    assert "Summary 6." in all_text(answering)


def test_of_turns_that_are_too_long_to_read_the_latest_are_summarised(api, fake, restore_site):
    give_a_small_window()
    [notice] = summarised_at_a_small_budget(api, 30_000)["notices"]
    assert "lacks the oldest" in notice
    assert ("First" in all_text(fake.requests[0]), "last" in all_text(fake.requests[-2])) == (False, True)
    assert "Summary 20." in all_text(fake.requests[-1])


def test_the_summary_in_use_can_be_edited_when_the_next_message_needs_another(api, fake, user):
    conversation = api.create(context_budget=380)
    turns = talk(api, conversation, None, range(7))
    [summary] = api.ok("GET", f"/conversations/{conversation}/summaries")
    [long] = api.send(conversation, turns[-1], PADDING * 9, role="assistant", reply=False)
    page = client_for(user).get(long["url"]).text
    assert "will be summarised when you send" in page
    assert f'hx-get="/turns/{summary["turn_id"]}/summary/"' in page


@pytest.mark.parametrize(("model", "status"), [("openai/gpt-3.5-turbo", 200), ("openai/gpt-4o", 413)])
def test_a_picture_counts_as_its_placeholder_for_a_model_that_gets_one(api, fake, model, status):
    fake.script(Reply(calls=[Call("calculator", {"expression": "2"})]), Reply("Two."))
    conversation = api.create(model=model, context_budget=600, overflow="refuse", tools=["calculator"])
    body = {"parent": None, "text": "Look", "parts": [api.upload("a.png", samples.png())]}
    response = api.http.post(f"/conversations/{conversation}/turns", json=body)
    assert response.status_code == status
    assert [reply["status"] for reply in response.json().get("replies", [])] == ["complete"] * (status == 200)


def test_a_summary_that_cannot_be_made_gives_a_trim_and_a_notice(api, fake):
    fake.respond = lambda request: Reply(status=400) if is_summary(request) else Reply([f"Noted{PADDING}"])
    reply = talk(api, api.create(context_budget=380), None, range(7))[-1]
    assert reply["status"] == "complete"
    assert "could not be summarised" in reply["notices"][0]
    assert "<0>" not in all_text(fake.requests[-1])


def test_a_large_message_keeps_the_summary_and_says_what_was_trimmed(api, fake):
    conversation = api.create(context_budget=380)
    turns = talk(api, conversation, None, range(7))
    [summary] = api.ok("GET", f"/conversations/{conversation}/summaries")
    after = len(turns) - 1 - [turn["id"] for turn in turns].index(summary["turn_id"])
    _, reply = api.send(conversation, turns[-1], "z" * 1400)
    (_, system), message = fake.requests[-1].messages
    assert (system.endswith(summary["text"]), message) == (True, ("user", "z" * 1400))
    assert reply["notices"] == [f"There was no room to send or summarise {after} turns after the summary."]
    assert messages_of(api.request_of(reply)) == fake.requests[-1].messages


def summarise_files(api, budget, **files):
    conversation = api.create()
    parts = [api.upload(name, data) for name, data in files.items()]
    _, reply = api.send(conversation, None, "Read", parts=parts)
    api.ok("PATCH", f"/conversations/{conversation}", context_budget=budget)
    return api.send(conversation, reply, "Next")[-1]


def test_the_summariser_reads_a_whole_file_and_names_those_that_it_cannot(api, fake):
    files = {"report.txt": b"filler words " * 1100 + b"The code is 7741.", "photo.png": samples.image("PNG")}
    reply = summarise_files(api, 2000, **files)
    assert any("The code is 7741." in all_text(request) for request in fake.requests if is_summary(request))
    assert reply["notices"] == ["The summary was made from text alone, without photo.png."]


def test_a_file_too_long_to_summarise_whole_is_summarised_from_its_start_with_a_notice(
    api, fake, restore_site
):
    report = api.upload("report.txt", b"filler words " * 20_000)
    conversation = api.create(model="openai/unlisted")
    _, reply = api.send(conversation, None, "Read", parts=[report])
    give_a_small_window()
    _, reply = api.send(conversation, reply, "Next")
    assert "only the first 4,000 characters" in reply["notices"][0]
    assert "[The rest is not shown.]" in fake.requests[-2].last_user_text
    assert "Summary 1." in all_text(fake.requests[-1])


@pytest.mark.parametrize("summary", [{"text": "It began", "finish": "length"}, {"text": ["It began " * 99]}])
def test_a_summary_that_is_cut_short_says_so(api, fake, summary):
    fake.respond = lambda request: Reply(**summary) if is_summary(request) else Reply([f"Noted{PADDING}"])
    conversation = api.create(context_budget=380)
    reply = talk(api, conversation, None, range(7))[-1]
    assert "was cut short" in reply["notices"][0]
    [stored] = api.ok("GET", f"/conversations/{conversation}/summaries")
    assert (stored["text"][:8], stored["text"].endswith(CUT_SHORT)) == ("It began", True)
    assert len(stored["text"]) <= 4 * 380 // 5


def test_keeping_the_last_turns(api, fake):
    talk(api, api.create(context_budget=380, overflow="keep_last", keep_last=3), None, range(7))
    assert [text[:5] for _, text in fake.requests[-1].messages] == ["<5> a", "Noted", "<6> a"]


@pytest.mark.parametrize(
    ("overflow", "advice"), [("refuse", "Leave some turns out"), ("summarise", "Shorten it")]
)
def test_what_cannot_fit_is_refused_and_not_stored(api, overflow, advice):
    conversation, turns = api.chat("one", context_budget=100, overflow=overflow)
    body = {"parent": turns[-1]["id"], "text": "word " * 100}
    response = api.http.post(f"/conversations/{conversation}/turns", json=body)
    assert response.status_code == 413
    assert advice in response.json()["detail"]
    assert api.turns(conversation) == turns


def test_an_admin_gives_an_unlisted_model_its_window(api, fake, admin, restore_site):
    client_for(admin).post("/settings/connections/openai/model/", {"model_id": "model-a", "window": 500})
    talk(api, api.create(), None, range(7))
    assert any(map(is_summary, fake.requests))


def test_leaving_a_turn_out_changes_later_requests_only(api, fake):
    conversation, turns = api.chat("secret", "two")
    before = api.request_of(turns[-1])
    api.ok("POST", f"/turns/{turns[0]['id']}/leave-out")
    again = api.regenerate(turns[-1])
    assert "secret" not in all_text(fake.requests[-1])
    api.ok("POST", f"/turns/{turns[0]['id']}/put-back")
    assert api.request_of(turns[-1]) == before
    assert messages_of(api.request_of(again)) == fake.requests[-1].messages
    api.send(conversation, again, "three")
    assert "secret" in all_text(fake.requests[-1])


@pytest.mark.parametrize(
    ("left_out", "command", "on"),
    [(2, "regenerate", 3), (2, "regenerate", 2), (0, "regenerate", 1), (3, "continue", 3)],
)
def test_no_reply_is_asked_for_below_a_turn_that_is_left_out(api, fake, left_out, command, on):
    fake.respond = lambda request: Reply("Cut", finish="length")
    conversation, turns = api.chat("one", "two")
    api.ok("POST", f"/turns/{turns[left_out]['id']}/leave-out")
    refused = api.http.post(f"/turns/{turns[on]['id']}/{command}")
    assert (refused.status_code, "Put it back" in refused.json()["detail"]) == (409, True)
    assert (len(fake.requests), len(api.turns(conversation))) == (2, 4)
    api.ok("POST", f"/turns/{turns[left_out]['id']}/put-back")
    api.ok("POST", f"/turns/{turns[on]['id']}/{command}")


def test_a_replay_copies_a_left_out_prompt_without_asking_for_its_reply(api, fake):
    _, turns = api.chat("one", "two", "three")
    api.ok("POST", f"/turns/{turns[2]['id']}/leave-out")
    replay = api.ok("POST", f"/turns/{turns[-1]['id']}/replay", onto=None)
    assert [turn["text"][:5] for turn in replay["turns"]] == ["one", "Noted", "two", "three", "Noted"]
    assert [request.last_user_text for request in fake.requests[3:]] == ["one", "three"]


def test_a_preview_is_the_next_request_and_changes_nothing(api, fake):
    conversation, turns = api.chat("one", tools=["calculator"], temperature=0.3)
    parts = [api.upload("notes.txt", b"the notes")]
    preview = api.ok(
        "POST", f"/conversations/{conversation}/preview", parent=turns[-1]["id"], text="two", parts=parts
    )
    assert (api.turns(conversation), len(fake.requests)) == (turns, 1)
    _, reply = api.send(conversation, turns[-1], "two", parts=parts)
    assert api.request_of(reply) == preview


def test_a_summary_that_a_person_wrote_is_kept_word_for_word(api, fake):
    conversation, end = api.create(context_budget=1000), None
    fake.respond = lambda request: Reply("Noted.")
    while not (summaries := api.ok("GET", f"/conversations/{conversation}/summaries")):
        end = api.send(conversation, end, "filler " * 100)[-1]
    path, own = f"/turns/{summaries[0]['turn_id']}/summary", "My own words. " * 130
    too_long = api.http.put(path, json={"text": own * 3})
    assert (too_long.status_code, "could never be sent" in too_long.text) == (413, True)
    api.ok("PUT", path, text=own)
    for _ in range(5):
        end = api.send(conversation, end, "filler " * 100)[-1]
        assert api.request_of(end)["messages"][0]["content"].count(own) == 1
    assert api.ok("GET", f"/conversations/{conversation}/summaries")[-1]["text"] == f"{own}\n\nNoted."
