"""Puts a different word in every place where a person can type or upload one, by the ways that they would."""

import json
import secrets
from collections import defaultdict

from conversations.actions.accounts.users import create_api_token
from conversations.actions.imports import uploads
from conversations.actions.review import flags
from conversations.models import Flag, Replay
from tests.fake_provider import Call, Reply


class Planted:
    """All on one branch, below an opening exchange that has none of the words."""

    def __init__(self, api, fake, user, reviewer):
        self.words = defaultdict(list)
        self.conversation, (_, self.trunk) = api.chat("An opening")
        # Or the branch's name would move up to the opening when the rest is pruned.
        api.send(self.conversation, self.trunk, "Another way", reply=False)
        self._turns(api, fake)
        self._beside_turns(api, user, reviewer)
        self._of_the_conversation(api)
        self._of_the_account(api, user)

    def word(self, model):
        self.words[model].append(f"zq{secrets.token_hex(6)}")
        return self.words[model][-1]

    def in_tables(self, tables):
        return [word for table in tables for word in self.words.get(table.model.__name__, [])]

    def _turns(self, api, fake):
        word, tool = self.word, "look_up"
        described = {"name": tool, "description": word("ToolDefinition"), "input_schema": {"type": "object"}}
        file = api.upload(f"{word('Turn')}.txt", f"In a file: {word('StoredFile')}".encode())
        self.said = [self.words["Turn"][0], word("Turn"), word("Turn")]
        prompt = {"role": "user", "parts": [{"type": "text", "text": self.said[1]}, file]}
        fake.script(
            Reply(reasoning=word("Turn"), calls=[Call(tool, {"what": word("Turn")})]), Reply(self.said[2])
        )
        added = api.ok(
            "POST",
            "/threads",
            conversation=self.conversation,
            parent=self.trunk["id"],
            turns=[prompt],
            client_tools=[described],
            system_prompt=word("SystemPrompt"),
        )
        self.top, [reply] = added["turn"], added["replies"]
        results = [{"call_id": reply["calls_to_run"][0], "text": word("Turn")}]
        self.reply = api.ok("POST", f"/turns/{reply['id']}/tool-results", results=results)["replies"][0]
        api.ok("PUT", f"/turns/{reply['id']}/fact", text=word("Fact"))
        api.ok("PATCH", f"/conversations/{self.conversation}", context_budget=900)
        summary = word("Summary")
        fake.respond = lambda request: Reply(
            summary if "Summarise the" in json.dumps(request.messages) else "Fine."
        )
        setup = {"system_prompt": word("SetupChange")}
        fake.script(Reply(word("Turn")))
        draft = api.send(self.conversation, self.reply, "Set up", setup=setup)[-1]
        self.end = api.regenerate(draft, instruction=word("Turn"))
        self._experiment(api, fake)
        while not api.ok("GET", f"/conversations/{self.conversation}/summaries"):
            self.end = api.send(self.conversation, self.end, "filler " * 200)[-1]

    def _experiment(self, api, fake):
        """Its column fails, so the message that is added stays unsent."""
        word = self.word
        variants = [{"name": word("Variant"), "setup": {"system_prompt": word("Variant")}}]
        fake.script(Reply(status=400))
        body = {"name": word("Experiment"), "variants": variants, "from": self.end["parent"]}
        experiment = api.ok("POST", f"/turns/{self.end['id']}/experiment", **body)["id"]
        api.ok("POST", f"/experiments/{experiment}/messages", text=word("ExperimentRow"))

    def _beside_turns(self, api, user, reviewer):
        word, end = self.word, self.end["id"]
        api.ok("PUT", f"/turns/{end}/name", name=word("BranchLabel"))
        api.http.post(f"/turns/{end}/report", json={"reason": word("Flag")}).raise_for_status()
        flags.work_on(reviewer, Flag.objects.get(turn=end).pk, note=word("FlagNote"))
        halted = {"remaining": [], "call_count": 1, "first_depth": 0, "status": "halted"}
        Replay.objects.create(
            id=end, conversation_id=self.conversation, tip_id=end, error=word("Replay"), **halted
        )

    def _of_the_conversation(self, api):
        api.ok("PATCH", f"/conversations/{self.conversation}", title=self.word("Conversation"))
        self.link = api.ok("POST", f"/turns/{self.end['id']}/share", title=self.word("Share"))["url"]

    def _of_the_account(self, api, user):
        other = api.create(system_prompt=self.word("Preset"))
        api.ok("POST", f"/conversations/{other}/preset", name=self.word("Preset"))
        api.http.delete(f"/conversations/{other}")
        api.http.delete(f"/trash/conversations/{other}")
        api.upload(f"{self.word('Upload')}.txt", b"A draft's file")
        api.ok("PUT", "/instructions", text=self.word("Instructions"))
        api.ok("POST", "/prompts", name=self.word("SavedPrompt"), text=self.word("SavedPrompt"))
        uploads.begin(user, [(f"{self.word('Import')}.json", 10)])
        create_api_token(user, self.word("ApiToken"))
