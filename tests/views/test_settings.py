import pytest
from django.test import override_settings

from conversations.core.errors import Invalid
from conversations.models import Connection, McpServer
from conversations.queries.catalogue import Catalogue
from tests.fake_provider import FakeProvider
from tests.support.people import client_for

pytestmark = pytest.mark.usefixtures("restore_site")


@pytest.fixture
def client(admin):
    return client_for(admin)


@pytest.fixture
def lab(client):
    with FakeProvider() as provider:
        form = {"kind": "compatible", "name": "lab", "base_url": provider.openai_url, "key": provider.key}
        assert client.post("/settings/new-connection/", form).status_code == 302
        yield provider


def test_a_stored_key_is_encrypted_never_shown_and_used(client, lab, api):
    assert lab.key not in str(list(Connection.objects.values()))
    for page in ("/settings/", "/settings/connections/lab/"):
        shown = client.get(page).text
        assert ("/settings/connections/lab/" in shown, lab.key in shown) == (True, False)
    client.post("/settings/connections/lab/", {"base_url": lab.openai_url + "/", "key": ""})
    assert api.chat("hello", model="lab/model-a")[1][-1]["status"] == "complete"


def test_changing_the_url_clears_the_key(client, lab, api):
    with FakeProvider(key=None) as elsewhere:
        page = client.post("/settings/connections/lab/", {"base_url": elsewhere.openai_url}, follow=True)
        assert b"stored key was cleared" in page.content
        api.chat("hello", model="lab/model-a")
        assert "Authorization" not in elsewhere.requests[0].headers


def test_an_mcp_servers_key_stays_with_its_address(client, fake):
    def key_after(page, **form):
        assert client.post(f"/settings/{page}/", form).url == "/settings/"
        return McpServer.objects.get(name="lab").stored_key()

    assert key_after("new-mcp-server", name="lab", url=f"{fake.url}/mcp", key="a-token") == "a-token"
    assert key_after("mcp-servers/lab", url=f"{fake.url}/mcp") == "a-token"
    assert key_after("mcp-servers/lab", url=f"{fake.url}/elsewhere") == ""


def test_a_changed_secret_key_gives_advice(lab):
    with override_settings(SECRET_KEY="another"), pytest.raises(Invalid, match="enter it again"):
        Catalogue().target("lab/model-a")


def test_a_branch_whose_connection_is_gone_is_never_sent_elsewhere_unasked(client, lab, api, fake, user):
    conversation = api.create()
    question, reply = api.send(conversation, None, "hello", model="lab/model-a")
    client.post("/settings/connections/lab/delete/")
    refused = api.http.post(f"/conversations/{conversation}/turns", json={"parent": reply["id"], "text": "x"})
    assert "no connection named “lab”" in refused.json()["detail"]
    assert api.http.post(f"/turns/{question['id']}/edit", json={"text": "x"}).status_code == 422
    assert fake.requests == []
    assert b"lab/model-a (not available)" in client_for(user).get(reply["url"]).content


def test_an_admin_narrows_a_connection_from_the_environment(client, fake):
    assert Catalogue().has("openai/anything")
    client.post(
        "/settings/connections/openai/", {"unlisted": "model-b\r\n", "base_url": "http://127.0.0.1:1"}
    )
    assert [Catalogue().has(f"openai/{name}") for name in ("anything", "model-b")] == [False, True]
    assert Catalogue().target("openai/model-b").provider.endpoint.base_url == fake.openai_url


@pytest.mark.parametrize(
    ("form", "reason"),
    [
        ({"kind": "compatible"}, "A custom server needs a URL"),
        ({"kind": "compatible", "base_url": "localhost:8080"}, "Give a full address"),
        ({"kind": "compatible", "base_url": "http://me:pw@127.0.0.1"}, "A key goes in its own field"),
        ({"kind": "openrouter"}, "OpenRouter needs an API key"),
        ({"kind": "ollama", "name": "local"}, "already a connection named local"),
        ({"kind": "openai", "key": "k"}, "already a connection named openai"),
        ({"kind": "litellm", "key": "k"}, "Name its models"),
    ],
)
def test_a_bad_connection_is_refused_with_its_reason(client, form, reason):
    assert reason in client.post("/settings/new-connection/", form).content.decode()
    assert not Connection.objects.filter(from_environment=False).exists()


def test_the_built_in_model_can_be_another_name_or_a_folder(client, tmp_path):
    for source, reason in [("two words", b"owner/name"), (tmp_path, b"no config.json")]:
        assert reason in client.post("/settings/models/", {"builtin_model": source}).content
    (tmp_path / "config.json").write_text("{}")
    for source, name in [("owner/model", "local/owner/model"), (tmp_path, f"local/{tmp_path.name}")]:
        client.post("/settings/models/", {"builtin_model": source})
        assert Catalogue().target(name).provider.source == str(source)


@override_settings(DEFAULT_MODEL="")
def test_an_admins_default_comes_before_the_last_model_used(client, api, user):
    api.create(model="gemini/model-b")
    assert Catalogue(user).default_model() == "gemini/model-b"
    client.post("/settings/models/", {"default_model": "anthropic/model-a"})
    assert Catalogue(user).default_model() == "anthropic/model-a"


def test_only_an_admin_sees_or_changes_connections(lab, admin, user):
    client = client_for(user)
    assert ["Connections" in each.get("/settings/").text for each in (client_for(admin), client)] == [
        True,
        False,
    ]
    for page in ("new-connection/", "connections/lab/", "connections/lab/delete/", "models/"):
        assert client.post(f"/settings/{page}").status_code == 403
