from conversations.models import RequestRecord
from tests.fake_provider import Reply
from tests.support.people import client_for
from tests.support.replies import WHOLE, carry_on, continued, soup_of


def difference(user, before, after):
    url = f"/c/{before['conversation_id']}/difference/"
    return soup_of(client_for(user).get(url, {"shown": f"{before['id']},{after['id']}"}))


def rows_of(dialog):
    return {row.th.text: [cell.text for cell in row.select("td")] for row in dialog.select("tbody tr")}


def test_a_continued_reply_is_compared_whole(api, fake, user):
    _, _, first, second = continued(api, fake)
    fake.script(Reply(WHOLE))
    dialog = difference(user, second, api.regenerate(first))
    assert dialog.select_one(".difference__text").text == WHOLE
    assert not dialog.select(".difference__text :is(ins, del)")
    assert len(dialog.select("select")[0].select("option")) == 2
    assert rows_of(dialog)["Context"] == ["1 turn", "1 turn"]


def test_prompts_that_differ_are_shown_where_they_part(api, user):
    opening = "Some background. " * 40
    conversation, (prompt, *_, before) = api.chat(f"{opening}Use oak.", "Why?")
    _, after = api.send(conversation, api.edit(prompt, f"{opening}Use ash.")[1], "Why?")
    assert [cell[-8:] for cell in rows_of(difference(user, before, after))["Prompt"]] == [
        "Use oak.",
        "Use ash.",
    ]


def test_a_failure_is_named_and_has_no_figures(api, fake, user):
    _, (_, good) = api.chat("Hello")
    fake.script(Reply(status=400, message="No such luck"))
    rows = rows_of(difference(user, good, api.regenerate(good)))
    assert (rows["Ending"][0], "No such luck" in rows["Ending"][1]) == ("Complete", True)
    assert rows["Tokens"][1] == "None"
    assert "Prompt" not in rows


def test_the_figures_count_a_call_that_broke_off_and_was_continued(api, fake, user):
    fake.script(Reply("One two ", ending="cut"))
    _, (_, failed) = api.chat("Count")
    rest = carry_on(api, failed)
    sent, written = (
        failed["usage"][name] + rest["usage"][name] for name in ("input_tokens", "output_tokens")
    )
    rows = rows_of(difference(user, rest, api.regenerate(failed)))
    assert rows["Tokens"][0] == f"about {sent} in, {written} out"


def test_what_an_imported_reply_was_sent_is_unknown(api, user):
    _, (_, reply) = api.chat("Hello", system_prompt="Be brief.")
    other = api.regenerate(reply)
    RequestRecord.objects.filter(reply=reply["id"]).delete()
    rows = rows_of(difference(user, reply, other))
    assert [rows[label] for label in ("Settings", "System prompt", "Context")] == [
        ["Unknown", "The defaults"],
        ["Unknown", "Be brief."],
        ["Unknown", "1 turn"],
    ]
    assert "Summary" not in rows


def test_a_carried_reply_has_its_originals_request_and_an_edit_says_so(api, user):
    conversation, turns = api.chat("One", "Two", temperature=0.5)
    kept = api.ok("POST", f"/turns/{turns[1]['id']}/edit", text="Uno.", keep_through=turns[-1]["id"])
    rows = rows_of(difference(user, turns[-1], kept["last"]))
    assert (set(rows["Settings"]), set(rows["Context"])) == ({"temperature 0.5"}, {"3 turns"})
    [typed] = api.send(conversation, turns[0], "Mine.", role="assistant")
    assert rows_of(difference(user, kept["turn"], typed))["Model"] == ["Edited by you", "Written by you"]
