import pytest
from django.test import Client

from conversations.core.reply import Whole
from conversations.models import Turn
from tests.fake_provider import Call, Reply
from tests.moving.test_export import exported
from tests.moving.test_share import copy_of, share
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
LIMIT, MISSING = "The model reached its output limit.", "The file “plan.pdf” was not in the export."


def shared_and_copied(link, reader):
    """The articles of the link's page, and those of a reader's copy."""
    copy = copy_of(reader, link)
    return soup_of(Client().get(link["url"])).select(".turn"), articles(reader, copy.get_absolute_url())


def test_a_link_its_copy_and_the_documents_have_one_reply(api, fake, stranger):
    conversation, _, _, second = continued(api, fake)
    page = soup_of(exported(api, f"/conversations/{conversation}", "html")).select(".turn")
    for shown in (*shared_and_copied(share(api, second), stranger), page):
        assert list(map(code_in, shown)) == [[], [CODE]]
    markdown = exported(api, f"/conversations/{conversation}", "markdown").text
    assert CODE in markdown
    assert LIMIT not in markdown


def test_a_document_gives_each_branch_the_reply_as_it_has_it(api, fake):
    conversation, _, first, _ = continued(api, fake)
    fake.script(Reply("b\n```"), Reply("Fine"))
    carry_on(api, first)
    api.send(conversation, first, "Enough")
    page = soup_of(exported(api, f"/conversations/{conversation}", "html"))
    assert code_in(page) == ["area = a*", CODE, "area = a*b"]


@pytest.mark.parametrize("opening", ["Let me see.", "Let me see.\n```\nnever closed"])
def test_texts_stay_apart_where_a_tool_call_is_hidden(api, fake, stranger, opening):
    fake.script(Reply(opening, calls=[SUM]), Reply("```python\nx = 5\n```\n\nDone."))
    _, (_, reply) = api.chat("Add", tools=["calculator"])
    for _, shown in shared_and_copied(share(api, reply), stranger):
        assert code_in(shown)[-1] == "x = 5"
        assert [each.text for each in shown.select(".prose > p")] == ["Let me see.", "Done."]


def test_texts_stay_apart_where_a_hidden_tool_call_is_at_a_seam(api, fake, stranger):
    fake.script(Reply("One.", calls=[SUM]), Reply(status=400), Reply("Two.", finish="length"))
    _, (_, failed) = api.chat("Add", tools=["calculator"])
    second = carry_on(api, failed)
    fake.script(Reply(calls=[SUM]), Reply("Three."))
    for _, shown in shared_and_copied(share(api, carry_on(api, second)), stranger):
        assert [each.text for each in shown.select(".prose > p")] == ["One.", "Two.", "Three."]


def test_a_cut_reply_and_a_missing_file_are_marked_and_a_copy_can_be_continued(
    api, other_api, fake, stranger
):
    fake.script(Reply(START, finish="length"), Reply(REST))
    conversation, (prompt, reply) = api.chat("Write it")
    Turn.objects.filter(pk=prompt["id"]).update(notices=[MISSING])
    Turn.objects.filter(pk=reply["id"]).update(notices=["The tool secret is no longer available."])
    linked, copied = shared_and_copied(share(api, reply), stranger)
    for shown in (linked, copied):
        assert (MISSING in shown[0].text, LIMIT in shown[1].text, "secret" in shown[1].text) == (
            True,
            True,
            False,
        )
    for name in ("html", "markdown"):
        document = exported(api, f"/conversations/{conversation}", name).text
        assert (MISSING in document, LIMIT in document) == (True, True)
    assert "Continue" in buttons_of(copied[1])
    rest = carry_on(other_api, {"id": copied[1]["data-turn-id"]})
    other_api.send(rest["conversation_id"], rest, "Thanks")
    assert fake.requests[-1].messages[1] == ("assistant", WHOLE)


@pytest.mark.parametrize("name", ["openwebui", "upp", "xs"])
def test_a_continued_reply_and_a_fact_come_back_from_another_apps_format(
    api, fake, stranger, bring_in, tmp_path, name
):
    fake.script(Reply("It is $12", finish="length"), Reply("50 a month."))
    conversation, (prompt, first) = api.chat("How much?")
    carry_on(api, first)
    api.ok("PUT", f"/turns/{prompt['id']}/fact", text="I pay in dollars")
    path = tmp_path / "export"
    path.write_bytes(exported(api, f"/conversations/{conversation}", name).content)
    bring_in(stranger, path)
    asked, *pieces = stranger.conversations.get().turns.order_by("depth")
    assert (asked.fact.text, Whole(pieces).text) == ("I pay in dollars", "It is $1250 a month.")
