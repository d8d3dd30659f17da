"""The install that is being frozen: its first admin, its connections and its MCP servers."""

import json

from tests.released.pages import Visitor
from tests.support.api import Api
from tests.support.waiting import eventually

PROVIDER_KEY, MCP_TOKEN = "sk-frozen-provider-key", "frozen-mcp-token"
# On a connection whose key is in the database.
MODEL = "stored/model-a"
TAKES_NO_TOOLS = "stored/plain"
SIGNS_REASONING = "stored/maker/thinker"
ECHOES_REASONING = "stored/deepseek-chat"
TAKES_SHORT_CALL_IDS = "stored/mistral-small"
# On the connections of the environment.
GPT, GPT_AUDIO = "openai/gpt-4o", "openai/gpt-audio"
CLAUDE, BINDS_REASONING = "anthropic/claude-sonnet-4-5", "anthropic/claude-sonnet-5-5"
GEMINI = "gemini/gemini-flash-latest"


class Site:
    def __init__(self, server, fake):
        self.server, self.fake = server, fake
        self.pages, self.apis = {}, {}
        self.facts = {
            "provider_key": PROVIDER_KEY,
            "mcp_token": MCP_TOKEN,
            "model": MODEL,
            "passwords": {},
            "tokens": {},
            "words": {},
        }
        """What people would know or hold, for the tests to come back with."""
        self.replays = []

    @property
    def owner(self):
        return self.apis["owner"]

    def sign_up(self, name, link):
        password = self.facts["passwords"][name] = f"the {name}’s long password"
        pages = self.pages[name] = Visitor(self.server.url)
        pages.submit(link, username=name, password1=password, password2=password)
        token = pages.submit("/settings/tokens/", name="Scripts").select_one("#token")["value"]
        self.use_token(name, token)

    def use_token(self, name, token):
        self.facts["tokens"][name] = token
        self.apis[name] = Api(self.server.url, token)

    def set_up(self, mcp_url):
        self.sign_up("admin", self.server.printed(r"first admin at (\S+)"))
        submit, url = self.pages["admin"].submit, self.fake.openai_url
        connection = {"kind": "compatible", "base_url": url, "key": PROVIDER_KEY, "test": "1"}
        submit("/settings/new-connection/", name="stored", **connection)
        submit("/settings/new-connection/", name="picked", unlisted="model-b", **connection)
        submit("/settings/connections/stored/model/", model_id="plain", window=50_000, tools="false")
        submit("/settings/connections/stored/model/", model_id="model-a", images="true")
        submit("/settings/models/", default_model=MODEL)
        submit("/settings/new-mcp-server/", name="sums", url=mcp_url, key=MCP_TOKEN, test="1")
        submit("/settings/mcp-servers/sums/", url=mcp_url, trusted="fail")
        submit("/settings/mcp-servers/declared/", trusted="add", test="1")

    def import_and_go_on(self, chats, word):
        """Through the owner's Import page. The next message goes below the turn that has the word."""
        data, pages = json.dumps(chats).encode(), self.pages["owner"]
        headers, files = pages.csrf_header(), json.dumps([["chats.json", len(data)]])
        url = pages.post("/import/", data={"files": files}, headers=headers).json()["url"]
        pages.post(f"{url}0/", content=data, headers=headers).raise_for_status()
        pages.submit(url)
        eventually(lambda: "data-running" not in pages.get(url).text)
        [hit] = self.owner.ok("GET", f"/search?q={word}")["items"]
        self.facts["words"][word] = hit["turn_id"]
        self.owner.send(hit["conversation_id"], {"id": hit["turn_id"]}, "What else?", model=MODEL)

    def chat(self, title, **options):
        return Chat(self, self.owner.create(title=title, **{"model": MODEL} | options))


class Chat:
    """One of the owner's conversations. Each step goes below the one before, unless `end` is moved."""

    def __init__(self, site, conversation):
        self.api, self.fake, self.id, self.end = site.owner, site.fake, conversation, None

    def say(self, text, *scripted, **options):
        """Returns the new turn, then its replies."""
        self.fake.script(*scripted)
        added = self.api.send(self.id, self.end, text, **options)
        self.end = added[-1]
        return added

    def do(self, command, *scripted, **body):
        self.fake.script(*scripted)
        answer = self.api.ok("POST", f"/turns/{self.end['id']}/{command}", **body)
        self.end = answer["replies"][0] if "replies" in answer else answer
        return self.end

    def change(self, **changes):
        self.api.ok("PATCH", f"/conversations/{self.id}", **changes)

    def ask_each(self, text, *models, **options):
        """Leaves the end where it is."""
        self.api.send(self.id, self.end, text, models=list(models), **options)
