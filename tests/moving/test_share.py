import json

import pytest
from bs4 import BeautifulSoup
from django.test import Client

from tests.fake_provider import Call, Reply
from tests.formats.samples import png
from tests.support.people import client_for
from tests.support.trees import chain, store_tree


def share(api, turn, **options):
    return api.ok("POST", f"/turns/{turn['id']}/share", **{"title": ""} | options)


def read(url):
    response = Client().get(url)
    assert response.status_code == 200
    return [body.text.strip() for body in BeautifulSoup(response.text, "lxml").select(".turn__body")]


def copy_of(reader, link):
    response = client_for(reader).post(f"{link['url']}{link['turn_id']}/continue/")
    assert response.status_code == 303
    return reader.conversations.latest("created_at")


def test_one_branch_leaks_no_other_branch_system_prompt_or_reasoning(api, other_api, fake, stranger):
    fake.respond = lambda request: Reply(["Answer"], reasoning="secret thought")
    conversation, (first, _) = api.chat(
        "secret first try", system_prompt="secret rules", tools=["calculator"]
    )
    hidden, _ = api.send(conversation, first, "secret", parts=[api.upload("secret.txt", b"secret")])
    fake.script(Reply(calls=[Call("calculator", {"expression": "secret"})]))
    prompt, reply = api.edit(first, "Public question")
    api.ok("PUT", f"/turns/{reply['id']}/fact", text="secret fact")
    api.ok("PUT", f"/turns/{reply['id']}/name", name="secret name")
    link = share(api, reply)
    later, _ = api.send(conversation, reply, "secret, said later")

    assert read(link["url"]) == ["Public question", "Answer"]
    assert "secret" not in Client().get(link["url"]).text
    for turn in (first, hidden, later):
        assert Client().get(f"{link['url']}{turn['id']}/").status_code == 404
        assert client_for(stranger).post(f"{link['url']}{turn['id']}/continue/").status_code == 404
    for turn in (hidden, prompt):
        assert (
            Client().get(f"{link['url']}{turn['id']}/files/{hidden['parts'][0]['sha256']}/").status_code
            == 404
        )
    copy = copy_of(stranger, link)
    other_api.send(str(copy.id), other_api.turns(copy.id)[-1], "More")
    assert fake.requests[-1].messages == [
        ("user", "Public question"),
        ("assistant", "Answer"),
        ("user", "More"),
    ]
    assert "secret" not in json.dumps(other_api.turns(copy.id)[:2])
    assert "secret" not in copy.title


def test_a_whole_tree_is_a_snapshot_too(api, fake, stranger):
    fake.respond = lambda request: Reply([f"Re {request.last_user_text}"])
    conversation, (_, reply, _, end) = api.chat("One", "Two")
    other, _ = api.send(conversation, reply, "Dos")
    pruned, _ = api.send(conversation, reply, "Pruned")
    api.ok("DELETE", f"/turns/{pruned['id']}")
    link = share(api, end, whole_tree=True)
    api.ok("POST", f"/turns/{pruned['id']}/restore")
    api.send(conversation, end, "Later")
    assert read(link["url"]) == ["One", "Re One", "Two", "Re Two"]
    assert read(f"{link['url']}{other['id']}/") == ["One", "Re One", "Dos", "Re Dos"]
    copy = copy_of(stranger, link)
    assert sorted(turn.text for turn in copy.turns.all()) == [
        "Dos",
        "One",
        "Re Dos",
        "Re One",
        "Re Two",
        "Two",
    ]
    assert copy.branch_count == 2


def test_a_reply_that_was_under_way_stays_out_of_a_shared_tree(api, fake):
    conversation, (_, end) = api.chat("One")
    fake.script(slow := Reply("Not yet said", pause_after=1))
    prompt, running = api.send(conversation, end, "Two", wait=False)
    link = share(api, end, whole_tree=True)
    slow.resume()
    assert api.finished(running)["text"] == "Not yet said"
    assert read(f"{link['url']}{prompt['id']}/") == ["One", "Answer to: One", "Two"]


def test_a_copy_keeps_its_files_when_the_original_is_erased(api, other_api, stranger):
    conversation = api.create()
    prompt, reply = api.send(conversation, None, "Look", parts=[api.upload("tree.png", png())])
    link, file = share(api, reply), f"files/{prompt['parts'][0]['sha256']}"
    assert Client().get(f"{link['url']}{prompt['id']}/{file}/").content == png()
    copied = other_api.turns(copy_of(stranger, link).id)[0]
    assert copied["copied_from"] == prompt["id"]
    api.http.delete(f"/conversations/{conversation}")
    api.http.delete("/trash")
    assert other_api.http.get(f"/turns/{copied['id']}/{file}").content == png()


@pytest.mark.parametrize("how", ["revoke", "prune", "delete", "disable", "turn off"])
def test_a_link_closes(api, user, admin, stranger, restore_site, how):
    conversation = api.create()
    prompt, reply = api.send(conversation, None, "Look", parts=[api.upload("tree.png", png())])
    link = share(api, reply)
    assert client_for(stranger).post(f"{link['url']}revoke/").status_code == 404
    assert client_for(user).post("/settings/sharing/", {"allowed": "false"}).status_code == 403
    assert Client().post(f"{link['url']}{reply['id']}/continue/").url.startswith("/accounts/login/")
    assert len(read(link["url"])) == 2
    {
        "revoke": lambda: api.http.delete(f"/shares/{link['token']}"),
        "prune": lambda: api.http.delete(f"/turns/{prompt['id']}"),
        "delete": lambda: api.http.delete(f"/conversations/{conversation}"),
        "disable": lambda: type(user).objects.filter(pk=user.pk).update(is_active=False),
        "turn off": lambda: client_for(admin).post("/settings/sharing/", {"allowed": "false"}),
    }[how]()
    assert Client().get(link["url"]).status_code == 404
    assert (
        Client().get(f"{link['url']}{prompt['id']}/files/{prompt['parts'][0]['sha256']}/").status_code == 404
    )
    assert client_for(stranger).post(f"{link['url']}{reply['id']}/continue/").status_code == 404
    if how == "turn off":
        assert "turned sharing off" in api.http.post(f"/turns/{reply['id']}/share", json={}).text


def test_erasing_the_end_of_a_shared_branch_leaves_what_pruning_left(api):
    _, (_, _, last, end) = api.chat("One", "Two")
    link = share(api, end)
    api.ok("DELETE", f"/turns/{last['id']}")
    shown = read(link["url"])
    assert (len(shown), shown[0]) == (2, "One")
    api.http.delete("/trash")
    assert read(link["url"]) == shown


def test_a_long_branch_comes_a_page_at_a_time(api, user):
    _, turns = store_tree(user, chain(250))
    url = share(api, {"id": turns[-1].id})["url"]
    assert [read(url)[0], read(f"{url}?page=2")[0], read(f"{url}{turns[-1].id}/")[-1]] == [
        "Turn 0",
        "Turn 100",
        "Turn 249",
    ]
