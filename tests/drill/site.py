"""A site under load, and what must hold of it after any fault."""

import json
import secrets
from collections import Counter

import httpx
from playwright.sync_api import expect

from tests.browser.tab import KEEP_THE_MAP_OPEN, Tab
from tests.drill.proxy import Proxy
from tests.drill.writers import MARK, Writer, answer_to
from tests.support.api import Api
from tests.support.server import PASSWORD, Server, manage
from tests.support.waiting import eventually

WRITERS, TABS = 6, 2

_UNSOUND = """
from django.db.models import Count, F, Q
from conversations.models import Conversation, Turn, UsageRecord
print(
    Turn.objects.exclude(parent=None)
    .exclude(parent__conversation=F("conversation"), parent__depth=F("depth") - 1).count(),
    Conversation.objects.annotate(rows=Count("turns")).exclude(rows=F("turn_count")).count(),
    sum(each.turns.filter(children=None).count() != each.branch_count for each in Conversation.objects.all()),
    Turn.objects.filter(Q(status="streaming") | ~Q(lease_expires_at=None)).count(),
    Turn.objects.filter(status="complete", search_entry=None).count(),
    UsageRecord.objects.values("turn_id").annotate(calls=Count("pk")).filter(calls__gt=1).count(),
)
"""


class Site:
    def __init__(self, stack, environment, server_count):
        self._stack, self.environment = stack, environment
        self.servers = [stack.enter_context(Server(environment)) for _ in range(server_count)]
        self._all_servers = list(self.servers)
        self.proxy = stack.enter_context(Proxy([server.port for server in self.servers]))
        self.url = self.proxy.url
        self.api = Api(self.url, self.servers[0].add_user().token)
        # A kept connection would be one that a fault had broken.
        self.api.http.headers["Connection"] = "close"
        self.cookie = self.sign_in()
        token = secrets.token_hex(16)
        self.headers = {
            "Authorization": f"Bearer {self.api.token}",
            "Cookie": f"{'='.join(self.cookie)}; coppice_csrf={token}",
            "X-CSRFToken": token,
        }

    def sign_in(self):
        with httpx.Client(base_url=self.url, timeout=60, trust_env=False) as client:
            client.get("/accounts/login/")
            form = {
                "login": "owner",
                "password": PASSWORD,
                "csrfmiddlewaretoken": client.cookies["coppice_csrf"],
            }
            assert client.post("/accounts/login/", data=form).status_code == 302
            return "coppice_session", client.cookies["coppice_session"]

    def start_again(self, number):
        self.servers[number] = self._stack.enter_context(Server(self.environment, self.servers[number].port))
        self._all_servers.append(self.servers[number])

    def metric(self, number, name):
        headers = {"Authorization": f"Bearer {self.environment['COPPICE_METRICS_TOKEN']}"}
        text = httpx.get(
            f"{self.servers[number].url}/metrics", headers=headers, trust_env=False, timeout=60
        ).text
        return next(float(line.split()[1]) for line in text.splitlines() if line.startswith(f"{name} "))

    def api_at(self, number):
        return Api(self.servers[number].url, self.api.token)

    def tab(self, context, path, url=None):
        name, value = self.cookie
        context.add_cookies([{"name": name, "value": value, "url": self.url}])
        context.add_init_script(KEEP_THE_MAP_OPEN)
        return Tab(context.new_page(), url or self.url).open(path)

    def check_database_and_logs(self):
        counted = manage(self.environment, "shell", "-v0", "-c", _UNSOUND)
        assert counted.stdout.split() == ["0"] * 6, counted.stderr
        for server in self._all_servers:
            assert MARK not in server.output
            lines = [json.loads(line) for line in server.output.splitlines() if line.startswith("{")]
            assert not (errors := [line for line in lines if line["level"] == "ERROR"]), errors
            assert "Traceback" not in server.output


class Drill:
    def __init__(self, site, context):
        self.site, self._context = site, context
        self.writers = [Writer(site, seed) for seed in range(WRITERS)]
        self.tabs = [site.tab(context, f"/c/{writer.conversation}/") for writer in self.writers[:TABS]]
        for writer in self.writers:
            writer.start()
        self.go_on()

    @property
    def refusals(self):
        return {refusal for writer in self.writers for refusal in writer.refusals}

    def go_on(self, messages=1):
        """Until every writer has had this many more acknowledged."""
        for writer, before in [(writer, len(writer.parents)) for writer in self.writers]:
            eventually(lambda w=writer, n=before + messages: len(w.parents) >= n or not w.is_alive(), 150)
            assert writer.problem is None

    def stop(self):
        for writer in self.writers:
            writer.leaving.set()
        for writer in self.writers:
            writer.join()

    def finish(self):
        """Checks everything, and returns how many replies ended in each way."""
        self.go_on()
        self.stop()
        endings = Counter(ending for writer in self.writers for ending in self._endings_of(writer))
        for tab in self.tabs:
            self._check_equals_a_fresh_page(tab)
        self.site.check_database_and_logs()
        return endings

    def _endings_of(self, writer):
        assert writer.problem is None
        turns = self.site.api.turns(writer.conversation)
        messages = {turn["id"]: turn for turn in turns if turn["role"] == "user"}
        assert [(turn["text"], turn["parent"]) for turn in messages.values()] == list(writer.parents.items())
        replies = [turn for turn in turns if turn["role"] == "assistant"]
        assert [reply["parent"] for reply in replies] == list(messages)
        for reply in replies:
            whole = answer_to(messages[reply["parent"]]["text"])
            assert reply["text"] == (whole if reply["status"] == "complete" else whole[: len(reply["text"])])
            yield reply["error_kind"] or reply["status"]

    def _check_equals_a_fresh_page(self, tab):
        expect(tab.page.locator("#offline")).to_be_hidden()
        conversation = tab.path.split("/")[2]
        parents = {turn["parent"] for turn in self.site.api.turns(conversation)}
        eventually(lambda: (tab.path.split("/")[3] or None) not in parents, 45)
        fresh = self.site.tab(self._context, tab.path)
        expect(fresh.map_rows.first).to_be_visible()
        try:
            eventually(lambda: tab.markup() == fresh.markup(), 45)
        finally:
            live, loaded = tab.markup(), fresh.markup()
            assert live == loaded, f"The live page has {live}\nA fresh one has {loaded}"
