import pytest

from tests.fake_provider import Call, Reply
from tests.support.people import browser_like_client, client_for
from tests.support.replies import (
    CODE,
    REST,
    START,
    WHOLE,
    articles,
    buttons_of,
    carry_on,
    code_in,
    continued,
    soup_of,
)

SUM = Call("calculator", {"expression": "2+3"})


@pytest.mark.parametrize("rest", [REST, f"```python\n{REST}"])
def test_the_page_copy_and_the_next_request_have_one_reply(api, fake, user, rest):
    conversation, _, first, second = continued(api, fake, Reply(rest))
    _, reply = articles(user, first["url"])
    assert (code_in(reply), reply.select(".prose > p")[-1].text) == ([CODE], "That is all.")
    assert not reply.select(".outcome")
    assert client_for(user).get(reply.select_one("[data-copy-from]")["data-copy-from"]).text == WHOLE
    api.send(conversation, second, "Thanks")
    assert fake.requests[-1].messages == [("user", "Write it"), ("assistant", WHOLE), ("user", "Thanks")]
    assert (api.turn(first)["text"], api.turn(second)["text"]) == (START, rest)


def test_each_piece_still_has_its_article(api, fake, user):
    _, *turns = continued(api, fake)
    found = soup_of(client_for(user).get(turns[0]["url"])).select("article")
    assert [each["data-turn-id"] for each in found] == [turn["id"] for turn in turns]


def test_continue_is_offered_only_where_the_reply_ends(api, fake, user):
    _, _, first, second = continued(api, fake, Reply("b*", finish="length"))
    assert "Continue" not in buttons_of(articles(user, f"{first['url']}?fork=1")[-1])
    assert buttons_of(articles(user, first["url"])[-1])["Continue"] == f"/turns/{second['id']}/continue/"
    fake.script(Reply("25"))
    assert code_in(articles(user, carry_on(api, second)["url"])[-1]) == [CODE]


def test_a_reply_that_thought_up_to_its_limit_says_what_to_do(api, fake, user):
    fake.script(Reply(reasoning="Let me see", finish="length"))
    _, turns = api.chat("Why?")
    reply = articles(user, turns[-1]["url"])[-1]
    assert "raise the limit, and regenerate" in reply.select_one(".outcome").text
    assert "Continue" not in buttons_of(reply)


def test_regenerate_and_prune_start_at_the_first_piece_and_a_fork_at_the_last(api, fake, user):
    _, _, first, second = continued(api, fake)
    reply = articles(user, second["url"])[-1]
    assert buttons_of(reply)["Regenerate"] == f"/turns/{first['id']}/regenerate/"
    assert buttons_of(reply)["Prune…"].endswith(first["id"])
    assert reply.select_one("[data-fork-at]")["data-fork-at"] == second["url"]


def test_two_continuations_of_one_piece_are_two_whole_replies(api, fake, user):
    _, _, first, second = continued(api, fake)
    api.regenerate(first)
    fake.script(Reply("b\n```"))
    other = carry_on(api, first)
    pagers = articles(user, other["url"])[-1].select(".pager > span")
    assert [pager.text for pager in pagers] == ["1 / 2", "2 / 2"]
    _, *columns = articles(user, f"/turns/{second['id']}/versions/")[-3:]
    assert list(map(code_in, columns)) == [[CODE], ["area = a*b"]]


def test_an_edit_replaces_the_whole_reply(api, fake, user, server):
    conversation, prompt, _, second = continued(api, fake)
    api.ok("PUT", f"/turns/{second['id']}/fact", text="In metres")
    url = f"/turns/{second['id']}/edit/"
    with browser_like_client(server, user) as client:
        assert soup_of(client.get(url)).textarea.text.strip() == WHOLE
        client.post(url, data={"text": "Mine"})
    edited = api.turn(api.turns(conversation)[-1])
    assert (edited["parent"], edited["text"], edited["fact"]) == (prompt["id"], "Mine", "In metres")


def test_bring_back_offers_the_reply_once(api, fake, user):
    _, prompt, _, second = continued(api, fake)
    _, other = api.edit(prompt, "Something else")
    dialog = soup_of(client_for(user).get(f"/turns/{other['id']}/bring-back/", {"turns": second["id"]}))
    assert [box["value"] for box in dialog.select("[name=quoted]")] == [prompt["id"], second["id"]]


def test_an_edit_keeps_the_tool_calls_and_their_results(api, fake):
    fake.script(Reply("Let me see.", calls=[SUM]), Reply("It is 6."))
    conversation, (_, reply) = api.chat("Add", tools=["calculator"])
    [edited] = api.edit(reply, "Let me see.\n\nIt is 5.")
    assert [part["type"] for part in edited["parts"]] == ["text", "tool_call", "tool_result", "text"]
    api.send(conversation, edited, "Sure?")
    assert (fake.requests[-1].tool_results, fake.requests[-1].messages[-2]) == (
        ["5"],
        ("assistant", "It is 5."),
    )


def test_leaving_out_takes_every_piece(api, fake, user):
    conversation, _, _, second = continued(api, fake)
    client_for(user).post(f"/turns/{second['id']}/mark/", {"left_out": "true"})
    api.send(conversation, second, "Again")
    assert fake.requests[-1].messages == [("user", "Write it\n\nAgain")]


def test_a_piece_that_will_not_be_sent_is_shown_apart(api, fake, user):
    _, _, _, failed = continued(api, fake, Reply("b*25", ending="cut"))
    _, first, second = articles(user, failed["url"])
    assert ["turn--unseen" in each["class"] for each in (first, second)] == [False, True]
    assert (code_in(first), code_in(second)) == (["area = a*"], ["b*25"])


def test_a_reply_that_failed_part_way_is_continued_as_the_models(api, fake, user, server):
    fake.script(Reply(START, ending="cut"), Reply(REST))
    conversation, (_, failed) = api.chat("Write it")
    with browser_like_client(server, user) as client:
        client.post(buttons_of(articles(user, failed["url"])[-1])["Continue"])
    _, reply = articles(user, api.finished(api.turns(conversation)[-1])["url"])
    assert code_in(reply) == [CODE]
    assert reply.select_one(".turn__credit").text.startswith(failed["model"].partition("/")[2])


def test_kept_text_is_still_the_models_and_can_be_continued(api, fake, user):
    fake.script(Reply(START, ending="cut"))
    conversation, (_, failed) = api.chat("Write it")
    api.ok("POST", f"/turns/{failed['id']}/keep")
    kept = articles(user, api.turn(api.turns(conversation)[-1])["url"])[-1]
    assert "Continue" in buttons_of(kept)
    assert "by you" not in kept.text


def test_a_reviewer_reads_it_whole_and_can_flag_each_piece(api, fake, reviewer):
    conversation, _, first, second = continued(api, fake)
    _, reply = articles(reviewer, f"/admin/conversations/conversation/{conversation}/change/")
    assert code_in(reply) == [CODE]
    flags = [each["hx-get"] for each in reply.select("button") if each.text == "Flag…"]
    assert [first["id"] in flags[0], second["id"] in flags[1]] == [True, True]
