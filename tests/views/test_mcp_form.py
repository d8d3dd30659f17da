from bs4 import BeautifulSoup

from conversations.models import McpServer
from tests.support.people import client_for


def test_a_typed_token_outlasts_a_mistake_in_the_form(admin, restore_site, mcp_url):
    client, form = client_for(admin), {"name": "sums", "url": "no-scheme", "key": "typed-token"}
    page = client.post("/settings/new-mcp-server/", form).text
    assert "typed-token" not in page
    sealed = BeautifulSoup(page, "lxml").select_one("[name=sealed_key]")["value"]
    client.post("/settings/new-mcp-server/", form | {"url": mcp_url, "key": "", "sealed_key": sealed})
    assert McpServer.objects.get(name="sums").stored_key() == "typed-token"
