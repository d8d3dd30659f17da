from tests.support.clients import http_client
from tests.support.waiting import eventually


class Api:
    def __init__(self, url, token):
        headers = {"Authorization": f"Bearer {token}"}
        self.http = http_client(f"{url}/api/v1", headers=headers)
        self.token = token

    def ok(self, method, path, **body):
        response = self.http.request(method, path, json=body or None)
        assert response.status_code == 200, response.text
        return response.json()

    def create(self, **body):
        return self.ok("POST", "/conversations", **body)["id"]

    def send(self, conversation, parent, text, **options):
        """Returns the new turn, then its replies."""
        parent = parent and parent["id"]
        added = self.ok("POST", f"/conversations/{conversation}/turns", parent=parent, text=text, **options)
        return [added["turn"], *added["replies"]]

    def chat(self, *texts, **options):
        """A new conversation with one branch. Returns its id and its turns."""
        conversation, turns = self.create(**options), []
        for text in texts:
            turns += self.send(conversation, turns[-1] if turns else None, text)
        return conversation, turns

    def edit(self, turn, text, **options):
        added = self.ok("POST", f"/turns/{turn['id']}/edit", text=text, **options)
        return [added["turn"], *added["replies"]]

    def regenerate(self, turn, **options):
        return self.ok("POST", f"/turns/{turn['id']}/regenerate", **options)["replies"][0]

    def turn(self, turn):
        return self.ok("GET", f"/turns/{turn['id']}")

    def turns(self, conversation):
        return self.ok("GET", f"/conversations/{conversation}")["turns"]

    def finished(self, turn):
        return eventually(lambda: (now := self.turn(turn))["status"] != "streaming" and now)

    def all_complete(self, conversation, count):
        eventually(lambda: [turn["status"] for turn in self.turns(conversation)] == ["complete"] * count)

    def upload(self, name, data):
        """Returns the part that attaches it."""
        response = self.http.post("/uploads", files={"file": (name, data)})
        assert response.status_code == 200, response.text
        return {"type": "file", "upload": response.json()["id"]}

    def request_of(self, reply, query=""):
        return self.ok("GET", f"/turns/{reply['id']}/request{query}")
