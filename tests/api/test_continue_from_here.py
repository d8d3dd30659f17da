import pytest

from conversations.actions.connections import correct_model, remember_listing
from conversations.context.carrying_on import GO_ON_FROM
from conversations.context.history import CONTINUE
from conversations.models import Connection
from tests.fake_provider import Call, Reply
from tests.support.people import browser_like_client, client_for
from tests.support.replies import carry_on, continued

STORY = "🌳 The oak was old and grey."
CLAUDE = "anthropic/claude-haiku-4-5"


def copied(user, turn):
    return client_for(user).get(f"/turns/{turn['id']}/source/").text


def told(api, fake, reply=STORY, **options):
    fake.script(reply if isinstance(reply, Reply) else Reply(reply))
    conversation, (_, reply) = api.chat("Tell", **options)
    return conversation, reply


@pytest.fixture
def lab(fake, restore_site):
    """A compatible server, whose models say in their listing what serves them."""
    reports = {
        "llama": {"server": "llamacpp", "takes_prefill": True},
        "thinking": {"server": "llamacpp", "takes_prefill": True},
        "vllm": {"server": "vllm", "takes_prefill": True},
        "mistral-large-latest": {"listed_under": "mistral"},
    }
    connection = Connection(name="lab", kind="compatible", base_url=fake.openai_url)
    connection.set_key(fake.key)
    connection.save()
    remember_listing(connection, reports)
    correct_model(connection, "corrected", {"prefill": True})


def test_a_sibling_keeps_the_start_with_its_marks_and_the_model_is_asked_to_go_on(api, fake, user):
    conversation, old = told(api, fake)
    fake.script(Reply(STORY))
    old = api.regenerate(old, setup={"temperature": 0.5})
    api.ok("POST", f"/turns/{old['id']}/pin")
    fake.script(Reply("🌳 The oak was young."))
    added = api.ok("POST", f"/turns/{old['id']}/continue", at=13)
    kept, [rest] = added["turn"], added["replies"]
    assert (kept["parent"], kept["text"], kept["pinned"]) == (old["parent"], "🌳 The oak was", True)
    assert (rest["parent"], rest["text"], fake.requests[-1].temperature) == (kept["id"], " young.", 0.5)
    assert fake.requests[-1].messages[1:] == [
        ("assistant", "🌳 The oak was"),
        ("user", f"{GO_ON_FROM}\n\n🌳 The oak was"),
    ]
    api.send(conversation, rest, "More")
    assert fake.requests[-1].messages[1] == ("assistant", copied(user, rest))
    assert (copied(user, rest), api.turn(old)["text"]) == ("🌳 The oak was young.", STORY)


@pytest.mark.parametrize(
    "model", [CLAUDE, "lab/llama", "lab/vllm", "lab/mistral-large-latest", "lab/corrected"]
)
def test_a_prefill_is_sent_shown_and_not_stored_twice(api, fake, user, lab, model):
    _, old = told(api, fake, model=model)
    fake.script(Reply(" young."))
    rest = carry_on(api, old, at=14)
    assert fake.requests[-1].messages == [("user", "Tell"), ("assistant", "🌳 The oak was")]
    assert fake.requests[-1].body.get("continue_final_message", False) == (model == "lab/vllm")
    assert (rest["text"], rest["notices"], copied(user, rest)) == ("young.", [], "🌳 The oak was young.")
    assert api.request_of(rest)["messages"][-1]["content"] == "🌳 The oak was"


def test_a_refused_prefill_is_asked_for_in_words(api, fake, lab):
    _, old = told(api, fake, model="lab/thinking")
    fake.script(Reply("young."))
    rest = carry_on(api, old, at=13)
    assert [bool(request.refused) for request in fake.requests[-2:]] == [True, False]
    assert (rest["status"], rest["text"], len(rest["cycles"])) == ("complete", " young.", 1)
    assert api.request_of(rest)["messages"] == fake.requests[-1].body["messages"]
    assert "refused" in rest["notices"][0]
    del fake.requests[-2]


@pytest.mark.parametrize(
    ("model", "reasoning"),
    [("anthropic/claude-sonnet-4-6", ""), (CLAUDE, "Hm."), ("gemini/gemini-3-pro", "Hm.")],
)
def test_a_model_that_would_refuse_is_not_given_one_nor_an_old_signature(api, fake, model, reasoning):
    _, old = told(api, fake, Reply(STORY, reasoning=reasoning), model=model)
    added = api.ok("POST", f"/turns/{old['id']}/continue", at=13)
    assert [request.refused for request in fake.requests] == [None, None]
    assert fake.requests[-1].last_user_text.startswith(GO_ON_FROM)
    assert any("provider_data" in part for part in old["parts"]) == bool(reasoning)
    assert not any("provider_data" in part for part in added["turn"]["parts"])


def test_calls_before_the_cut_are_kept_and_a_prefill_opens_the_next_calls_message(api, fake):
    sum_up = [Call("calculator", {"expression": "1+1"})]
    fake.script(Reply("First.", calls=sum_up), Reply("Two, so then", calls=sum_up), Reply("Done."))
    _, (_, old) = api.chat("Sum", model=CLAUDE, tools=["calculator"])
    fake.script(Reply(" and again.", calls=sum_up), Reply("Two."))
    added = api.ok("POST", f"/turns/{old['id']}/continue", at=len("First.\n\nTwo,"))
    assert [part["type"] for part in added["turn"]["parts"]] == ["text", "tool_call", "tool_result", "text"]
    assert fake.requests[-1].messages == [
        ("user", "Sum"),
        ("assistant", "First."),
        ("assistant", "Two, and again."),
    ]
    assert (fake.requests[-1].tool_results, added["replies"][0]["status"]) == (["2", "2"], "complete")


def test_only_the_sources_that_are_still_cited_are_kept(api, fake):
    cited = Reply("Oak [1], ash [2].", citations=["https://oak.example/", "https://ash.example/"])
    _, old = told(api, fake, cited)
    [text] = api.ok("POST", f"/turns/{old['id']}/continue", at=8)["turn"]["parts"]
    assert [source["url"] for source in text["citations"]] == ["https://oak.example/"]


def test_a_complete_reply_goes_on_from_its_end_or_from_its_very_start(api, fake, user):
    _, old = told(api, fake, model=CLAUDE)
    fake.script(Reply("It fell."))
    assert copied(user, carry_on(api, old)) == f"{STORY}\n\nIt fell."
    assert fake.requests[-1].last_user_text == CONTINUE
    assert carry_on(api, old, at=0)["parent"] == old["parent"]
    assert fake.requests[-1].messages == [("user", "Tell")]


def test_a_bad_offset_or_turn_adds_nothing(api, fake):
    conversation, old = told(api, fake)
    for at in (-1, len(STORY) + 1, 2**70, 1.5, "3", True):
        answer = api.http.post(f"/turns/{old['id']}/continue", json={"at": at})
        assert answer.status_code == 422
        assert type(at) is not int or f"which has {len(STORY)} characters" in answer.text
    assert api.http.post(f"/turns/{old['parent']}/continue", json={"at": 1}).status_code == 409
    assert (
        api.http.post(f"/turns/{old['id']}/continue", json={"at": 3, "model": "no/such"}).status_code == 422
    )
    assert (len(api.turns(conversation)), len(fake.requests)) == (2, 1)


@pytest.mark.parametrize(
    ("posted", "kept", "by_user"),
    [
        ({"start": len("Here:area=")}, "Here:\n\n```python\narea =", False),
        ({"start": len("Here:area=a*b*25That")}, "Here:\n\n```python\narea = a*b*25\n```\n\nThat", False),
        ({"text": "Here:\n\n```python\narea = a*b"}, "Here:\n\n```python\narea = a*b", False),
        ({"text": "Here is "}, "Here is", True),
    ],
)
def test_the_page_names_a_word_or_an_edited_end(server, api, fake, user, posted, kept, by_user):
    conversation, _, _, second = continued(api, fake)
    with browser_like_client(server, user) as client:
        client.post(f"/turns/{second['id']}/continue-from/", data=posted).raise_for_status()
    *_, start, rest = api.turns(conversation)
    api.finished(rest)
    assert (fake.requests[-1].messages[1], start["written_by_user"]) == (("assistant", kept), by_user)


def test_a_script_can_edit_the_end_and_have_the_model_go_on(api, fake):
    _, reply = told(api, fake, model=CLAUDE)
    fake.script(Reply(" a hazel."))
    added = api.ok("POST", f"/turns/{reply['id']}/continue", text="She opened the door and saw")
    assert (added["turn"]["text"], added["turn"]["parent"]) == (
        "She opened the door and saw",
        reply["parent"],
    )
    whole = api.ok("GET", f"/turns/{added['replies'][0]['id']}/text")["text"]
    assert whole == "She opened the door and saw a hazel."
    both = api.http.post(f"/turns/{reply['id']}/continue", json={"at": 1, "text": "She"})
    assert (both.status_code, "not both" in both.text) == (422, True)


@pytest.mark.parametrize("body", [{"at": 9}, {"text": "Forbidden words and more"}])
def test_blocked_text_is_not_sent_again(api, fake, body):
    conversation, reply = told(api, fake, Reply("Forbidden words", finish="content_filter"))
    refusal = api.http.post(f"/turns/{reply['id']}/continue", json=body)
    assert (refusal.status_code, "blocked" in refusal.text) == (409, True)
    assert len(api.turns(conversation)) == 2
