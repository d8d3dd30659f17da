"""Picks, blind judging and CSV."""

from itertools import chain

import httpx
from django.urls import reverse

from tests.fake_provider import Reply
from tests.support.experiments import Trial, script_cells, table_of
from tests.support.people import session_cookie

SECRETS = [
    {"name": f"Secret {n}", "model": f"openai/secret-{n}", "setup": {"system_prompt": f"secret{n}"}}
    for n in range(4)
]


def test_a_row_has_one_pick_and_a_bad_one_changes_nothing(api, fake):
    _, turns = api.chat("One", "Two")
    script_cells(fake, terse_Two=[Reply(status=400)])
    trial = Trial(api, turns[3])
    trial.do("PUT", "/picks/0", column=0).do("PUT", "/picks/0", column=1).do("PUT", "/picks/1", column=0)
    for row, body, status in [
        (1, {"column": 1}, 409),
        (1, {"column": 2}, 422),
        (1, {"column": -1}, 422),
        (1, {"column": True}, 422),
        (1, {}, 422),
        (1, {"cell": trial.cells("key")[0][0]}, 409),
        (2, {"column": 0}, 422),
        (-1, {"column": 0}, 422),
    ]:
        assert trial.refusal("PUT", f"/picks/{row}", **body)[0] == status
    assert trial.do("GET").columns("picks") == [1, 1]
    assert trial.do("PUT", "/picks/0", column=None).columns("picks") == [1, 0]

    # Open picks would give their columns away. One is replaced blind, and the other comes back.
    trial.do("PUT", "/picks/0", column=0).do("PATCH", blind=True)
    assert trial.cells("picked") == [[False, False], [False, False]]
    place = trial.cells()[0].index("terse One")
    trial.do("PUT", "/picks/0", column=place).do("PUT", "/picks/1", column=None).do("PATCH", blind=True)
    assert [row["pick"] for row in trial.now["rows"]] == [place, None]
    assert trial.do("PATCH", blind=False).cells("picked") == [[False, True], [True, False]]


def test_nothing_that_a_blind_judge_gets_tells_the_column_and_picks_map_back(api, fake):
    _, turns = api.chat(*"ABCDEF")

    def respond(request):
        if (request.model, request.last_user_text) == ("secret-0", "F"):
            return Reply(status=400, message="secret-0 is away")
        return Reply(f"{request.last_user_text}{request.model[-1]}", reasoning="secret thoughts")

    fake.respond = respond
    trial = Trial(api, turns[-1], SECRETS, name="Judging")
    opened, open_keys = trial.now, trial.cells("key")
    trial.do("PATCH", blind=True)
    shown, blind_keys = trial.cells(), trial.cells("key")
    told = f"{trial.now} {table_of(trial)}".lower()
    ids = [each["id"] for column in opened["columns"] for each in (column, *column["turns"])]
    assert not any(word in told for word in ("secret", "tokens", *ids, *chain(*open_keys)))
    assert {cell for field in ("column", "seconds") for row in trial.cells(field) for cell in row} == {None}
    # Five rows of four fall into the same order once in 330,000 times.
    assert len({tuple(text[1] for text in row) for row in shown[:5]}) > 1
    assert trial.do("GET").cells() == shown

    trial.do("PUT", "/picks/0", column=shown[0].index("A2"))
    trial.do("PUT", "/picks/1", cell=open_keys[1][2]).do("PUT", "/picks/2", column=2, blind=False)
    assert [row["cells"][row["pick"]]["text"] for row in trial.now["rows"][:3]] == ["A2", "B2", "C2"]
    trial.do("PATCH", blind=False).do("PUT", "/picks/3", cell=blind_keys[3][shown[3].index("D2")])
    trial.do("PUT", "/picks/4", column=shown[4].index("E2"), blind=True)
    assert trial.columns("picks") == [0, 0, 5, 0]


def test_a_blind_retry_that_is_refused_names_no_model(api, fake, user):
    _, turns = api.chat("One")
    fake.script(Reply(status=400))
    trial = Trial(api, turns[1], SECRETS[:1], blind=True)
    user.allowances.create(allowed_models="anthropic/*", dollars=1)
    status, detail = trial.refusal("POST", f"/cells/{trial.cells('key')[0][0]}/retry")
    assert (status, "Reveal" in detail, "anthropic" in detail) == (409, True, False)


def test_a_blind_estimate_does_not_give_away_the_first_columns_model(api):
    _, turns = api.chat("One")
    trial = Trial(api, turns[1], [{"model": "openai/model-b"}, {}], blind=True)
    refusal = api.http.post(f"{trial.path}/estimate", json={"variants": [{}]})
    assert (refusal.status_code, "model-b" in refusal.text) == (422, False)
    assert api.ok("POST", f"{trial.path}/estimate", variants=[{"model": "openai/model-a"}])["calls"] == 1


def test_a_blind_copy_has_no_sources(api, fake, server, user):
    _, turns = api.chat("One")
    fake.script(Reply("See [1].", citations=["https://example.org/a"]))
    trial = Trial(api, turns[1], [{}])
    address = server.url + reverse("grid_cell", args=[trial.now["id"], 0, trial.cells("key")[0][0]])
    with httpx.Client(cookies=dict([session_cookie(user)]), trust_env=False) as page:
        assert "example.org" in page.get(address).text
        trial.do("PATCH", blind=True)
        assert page.get(address).text == "See [1]."


def test_text_stays_text_in_csv(api, fake):
    _, turns = api.chat("=1+1")
    reply = ' @SUM(A1), "榛"\r\nand more'
    fake.script(Reply([reply]))
    trial = Trial(api, turns[1], [{"name": "+x", "setup": {"system_prompt": "- Be kind", "temperature": 0}}])
    (line,) = table_of(trial.do("PUT", "/picks/0", column=0))
    fields = ("prompt", "variant", "system_prompt", "reply", "picked", "temperature", "cost")
    assert [line[name] for name in fields] == ["'=1+1", "'+x", "'- Be kind", f"'{reply}", "1", "0.0", ""]
