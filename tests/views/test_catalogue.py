import asyncio

import pytest
from asgiref.sync import async_to_sync
from bs4 import BeautifulSoup
from django.test import override_settings

from conversations.actions.connections import remember_listing
from conversations.background.discovery import Listings
from conversations.core.usage import Usage
from conversations.generation.titles import give_title
from conversations.models import Connection, SiteSettings, Turn
from conversations.models.connections import OwnKey
from conversations.providers import remote
from conversations.queries.catalogue import Catalogue
from tests.fake_provider import Reply
from tests.fake_provider.listings import WithoutListing, listing_server, openai
from tests.support.people import client_for
from tests.views.test_settings import question_on

pytestmark = pytest.mark.usefixtures("restore_site")

PAGE = "/settings/connections/lab/"
ALPHA = {"name": "Alpha", "max_input_tokens": 32_000, "supports_vision": True}
ALPHA |= {"input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6}


@pytest.fixture
def client(admin):
    return client_for(admin)


@pytest.fixture
def lab():
    """It takes any key, and has no listing, so that no server replaces the one that is stored."""
    with WithoutListing(key=None) as provider:
        connection = Connection(name="lab", kind="compatible", base_url=provider.openai_url)
        connection.set_key("site-key")
        connection.save()
        remember_listing(connection, {"alpha": ALPHA, "beta": {}})
        yield provider


def soup_of(page):
    return BeautifulSoup(page.text, "lxml")


def fields_of(page, action):
    """As a browser would post them."""
    form = soup_of(page).select_one(f'form[method=post][action="{action}"]')
    fields = {each["name"]: each.get("value", "") for each in form.select("input:not([type=checkbox])")}
    fields |= {each["name"]: each.get("value", "on") for each in form.select("[checked]")}
    fields |= {each.parent["name"]: each["value"] for each in form.select("[selected]")}
    assert not form.select("select[required]")
    return fields


def correct(client, model_id, **changes):
    fields = fields_of(client.get(f"{PAGE}model/", {"model_id": model_id}), f"{PAGE}model/")
    return client.post(f"{PAGE}model/", fields | changes)


def menu_of(user, url="/"):
    groups = soup_of(client_for(user).get(url)).select("#composer-model optgroup")
    return {group["label"]: [option["value"] for option in group.select("option")] for group in groups}


def test_each_fact_is_corrected_alone_and_the_correction_removed(client, lab, api):
    stale = fields_of(client.get(f"{PAGE}model/", {"model_id": "alpha"}), f"{PAGE}model/")
    correct(client, "lab/alpha", window=500)
    client.post(f"{PAGE}model/", stale | {"output_price": 4})
    facts = api.ok("GET", "/models")["facts"]["lab/alpha"]
    assert [facts[name] for name in ("name", "window", "images", "input_price", "output_price")] == [
        "Alpha",
        500,
        True,
        1,
        4,
    ]
    assert Catalogue().target("lab/alpha").priced(Usage(input_tokens=10**6, output_tokens=10**6)).cost == 5
    correct(client, "alpha", window="", output_price="")
    assert Connection.objects.get(name="lab").model_overrides == {}
    assert Catalogue().capabilities("lab/alpha").window == 32_000
    assert "Give this price too" in correct(client, "beta", input_price=1).text


def test_a_hidden_model_leaves_the_lists_but_not_its_conversations(client, lab, api, user):
    conversation, (_, reply) = api.chat("hello", model="lab/alpha")
    correct(client, "alpha", hidden="on")
    assert "lab/alpha" not in [*api.ok("GET", "/models")["items"], *menu_of(user)["lab"]]
    assert "lab/alpha" not in client_for(user).get("/models/").text
    assert menu_of(user, reply["url"])["In use"] == ["lab/alpha"]
    assert api.send(conversation, reply, "more")[1]["model"] == "lab/alpha"


def test_a_long_listing_costs_a_send_no_query_and_a_page_few_options(lab, api, user, count_queries):
    def queries():
        Catalogue(user).target("lab/alpha")
        return count_queries(lambda: Catalogue(user).target("lab/alpha"))

    few = queries()
    many = {f"m{number:03}": ALPHA for number in range(500)}
    remember_listing(Connection.objects.get(name="lab"), {"alpha": ALPHA} | many)
    assert queries() == few
    api.chat("hello", model="lab/m400")
    client_for(user).post("/models/favourite/", {"model": "lab/m300", "favourite": "true"})
    menu = menu_of(user)
    assert list(menu.items())[:2] == [("Favourites", ["lab/m300"]), ("Recent", ["lab/m400"])]
    assert len(menu["lab"]) == 4
    found = soup_of(client_for(user).get("/models/", {"q": "IMAGES 00"})).select("li")
    assert [row["data-name"] for row in found[:3]] == ["lab/m300", "lab/m400", "lab/m000"]
    assert "32k window · images · $1 in, $2 out" in found[0].text
    assert soup_of(client_for(user).get("/models/", {"q": "32"})).select("li")[0]["data-name"] == "lab/m032"


async def test_listings_are_asked_for_at_the_start_now_and_then_and_for_an_unknown_model():
    async def window_after(seconds, model_id="a"):
        await listings.refresh_due(seconds)
        return await asyncio.to_thread(lambda: Catalogue().target(f"own/{model_id}").capabilities.window)

    routes, listings = openai({"id": "a", "max_model_len": 1000}), Listings()
    async with listing_server(routes) as url:
        await Connection.objects.acreate(
            name="own", kind="compatible", base_url=f"{url}v1", listed_models=["a"]
        )
        assert await window_after(0) == 1000
        routes |= openai({"id": "a", "max_model_len": 2000})
        assert [await window_after(30), await window_after(60)] == [1000, 2000]
        routes |= openai({"id": "b", "max_model_len": 3000})
        assert [await window_after(seconds, "b") for seconds in (61, 62, 70)] == [None, None, 3000]
        routes.clear()
        assert await window_after(200, "b") == 3000


def test_a_key_outlasts_a_mistake_in_the_form(client, fake):
    form = {"kind": "compatible", "name": "lab", "base_url": "localhost", "key": "typed-key"}
    for url in ("still wrong", fake.openai_url):
        page = client.post("/settings/new-connection/", form)
        assert "typed-key" not in page.text
        sealed = soup_of(page).select_one("[name=sealed_key]")["value"]
        form |= {"base_url": url, "key": "", "sealed_key": sealed}
    client.post("/settings/new-connection/", form | {"unlisted": "my model\r\n other "})
    saved = Connection.objects.get(name="lab")
    assert (saved.stored_key(), saved.allowed_models) == ("typed-key", ["my model", "other"])


def test_a_public_listing_does_not_pass_a_wrong_key(client, fake):
    fake.script(Reply(status=401, message="No auth credentials found"))
    form = {"kind": "compatible", "name": "lab", "base_url": fake.openai_url, "key": fake.key, "test": 1}
    assert "did not accept its API key" in client.post("/settings/new-connection/", form, follow=True).text


def test_a_server_with_no_listing_is_tested_by_a_message(client, lab):
    form = {"base_url": lab.openai_url, "test": 1}
    assert "name one under Other model ids" in client.post(PAGE, form, follow=True).text
    assert "Connected, and x answered" in client.post(PAGE, form | {"unlisted": "x"}, follow=True).text


def test_the_default_model_must_exist_and_goes_with_its_connection(client, lab):
    assert "does not list alhpa" in client.post("/settings/models/", {"default_model": "lab/alhpa"}).text
    client.post("/settings/models/", {"default_model": "lab/alpha"})
    losses, fields = question_on(client.get(PAGE))
    client.post(f"{PAGE}delete/", fields)
    assert ("the choice of its model for new chats" in losses, SiteSettings.load().default_model) == (
        True,
        "",
    )


def give_key(user, key):
    action, client = "/settings/own-keys/lab/", client_for(user)
    return client.post(action, fields_of(client.get("/settings/"), action) | {"key": key}, follow=True)


def keys_used(provider):
    return [request.headers["Authorization"].removeprefix("Bearer ") for request in provider.requests]


def test_an_own_key_serves_only_its_person_and_is_never_shown(client, lab, api, user, admin):
    assert "own-keys" not in client_for(user).get("/settings/").text
    client_for(user).post("/settings/own-keys/lab/", {"key": "too-early"})
    assert not OwnKey.objects.exists()
    client.post(PAGE, {"base_url": lab.openai_url, "takes_own_keys": "on"})
    page = give_key(user, "own-key")
    api.chat("hello", model="lab/alpha")
    assert set(keys_used(lab)) == {"own-key"}
    assert Catalogue(admin).target("lab/alpha").provider.endpoint.api_key == "site-key"
    stored = OwnKey.objects.get().encrypted_key
    assert ('own-key"' in page.text, "own-key" in stored, stored in page.text) == (False, False, False)
    lab.script(Reply(status=401, message="Bad key: own-key"))
    error = api.chat("hello", model="lab/alpha")[1][-1]["error"]
    assert ("Replace your own key" in error, "own-key" in error) == (True, False)
    client_for(user).post("/settings/own-keys/lab/", {"remove": 1})
    api.chat("hello", model="lab/alpha")
    assert keys_used(lab)[-1] == "site-key"


def test_an_own_key_never_follows_to_a_new_url(client, lab, user, fake):
    Connection.objects.filter(name="lab").update(takes_own_keys=True)
    stale = fields_of(give_key(user, "own-key"), "/settings/own-keys/lab/")
    losses, fields = question_on(client.post(PAGE, {"base_url": fake.openai_url, "takes_own_keys": "on"}))
    client.post(PAGE, fields)
    again = client_for(user).post("/settings/own-keys/lab/", stale | {"key": "own-key"}, follow=True)
    assert ("1 key that people gave for it" in losses, "has changed" in again.text) == (True, True)
    assert not OwnKey.objects.exists()

    give_key(user, "own-key")
    # As a change in the environment does.
    Connection.objects.filter(name="lab").update(base_url=lab.openai_url)
    assert Catalogue(user).target("lab/alpha").provider.endpoint.api_key == ""


def test_an_own_key_is_refused_where_a_login_in_the_url_would_take_its_place(lab, user):
    url = lab.openai_url.replace("//", "//site:hunter2@")
    Connection.objects.filter(name="lab").update(takes_own_keys=True, base_url=url)
    page = give_key(user, "own-key").text
    assert ("has a login in its URL" in page, "hunter2" in page, OwnKey.objects.exists()) == (
        True,
        False,
        False,
    )


def test_a_title_is_asked_for_with_the_own_key(lab, api, user):
    Connection.objects.filter(name="lab").update(takes_own_keys=True)
    give_key(user, "own-key")
    _, (_, reply) = api.chat("hello", model="lab/alpha")

    async def ask_for_a_title(turn):
        await give_title(turn)
        await remote.shut_down()

    with override_settings(AUTO_TITLE=True):
        async_to_sync(ask_for_a_title)(Turn.objects.get(pk=reply["id"]))
    assert keys_used(lab) == ["own-key", "own-key"]
