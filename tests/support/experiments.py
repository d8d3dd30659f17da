import csv
import io
from uuid import uuid4

from django.db import transaction

from conversations.actions.changes import changing
from conversations.actions.tree import experiment_starts, experiment_steps
from conversations.actions.tree.growth import Added
from conversations.models import Experiment
from tests.fake_provider import Reply
from tests.support.waiting import eventually

WARM = {"name": "Warm", "setup": {"system_prompt": "warm"}}
TERSE = {"name": "Terse", "model": "openai/model-b", "setup": {"system_prompt": "terse"}}


def system_of(request):
    return next((text for role, text in request.messages if role == "system"), "plain")


def script_cells(fake, **special):
    """A reply names its system prompt and prompt. `warm_Two=[…]` are the first answers to that cell."""

    def respond(request):
        system, prompt = system_of(request), request.last_user_text
        waiting = special.get(f"{system}_{prompt}")
        return waiting.pop(0) if waiting else Reply(f"{system} {prompt}")

    fake.respond = respond


@transaction.atomic
def start_unserved(user, last_id, variants, *, experiment_id=None, from_id=None):
    """With its first replies, which no server runs."""
    experiment_id = experiment_id or uuid4()
    experiment_starts.start(user, last_id, variants, experiment_id=experiment_id, from_id=from_id)
    experiment = Experiment.objects.get(pk=experiment_id)
    with changing(user, experiment.conversation_id) as conversation:
        return Added(replies=experiment_steps.advance(conversation, experiment.variants.all()))


def table_of(trial):
    response = trial.api.http.get(f"{trial.path}/csv")
    assert response.content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))


class Trial:
    """An experiment, as a script sees it. Each command keeps its answer in `now`."""

    def __init__(self, api, last, variants=(WARM, TERSE), **body):
        self.api = api
        self.now = api.ok("POST", f"/turns/{last['id']}/experiment", variants=list(variants), **body)
        self.path = f"/experiments/{self.now['id']}"

    def do(self, method, path="", **body):
        self.now = self.api.ok(method, self.path + path, **body)
        return self

    def refusal(self, method, path="", **body):
        response = self.api.http.request(method, self.path + path, json=body or None)
        return response.status_code, response.json()["detail"]

    def cells(self, field="text"):
        return [[cell[field] for cell in row["cells"]] for row in self.now["rows"]]

    def columns(self, field):
        return [column[field] for column in self.now["columns"]]

    def retry(self, row, place, **body):
        return self.do("POST", f"/cells/{self.cells('key')[row][place]}/retry", **body)

    def until(self, statuses):
        eventually(lambda: self.do("GET").cells("status") == statuses)
        return self

    def settled(self):
        eventually(lambda: self.do("GET").now["status"] != "running")
        return self
