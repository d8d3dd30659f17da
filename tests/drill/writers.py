"""People who go on chatting through a fault. Each keeps a record of what the site acknowledged."""

import random
import secrets
import threading
import time
from contextlib import suppress

import httpx

from tests.fake_provider import Reply

MARK = "nightjar"
"""In every message and reply, and so in no log."""
MOST_MESSAGES = 100
_PATIENCE_SECONDS = 120


def answer_to(text):
    return "".join(f"{text}-{number} " for number in range(40))


def respond(request):
    return Reply(answer_to(request.last_user_text.split()[-1]), delay=0.04)


class Writer(threading.Thread):
    """Half of them send as the page does, and half through the API. Both try again under the same key."""

    def __init__(self, site, seed):
        super().__init__(daemon=True)
        self.conversation = site.api.create()
        self.parents = {}
        """For each message that was acknowledged."""
        self.refusals = []
        self.problem = None
        self.leaving = threading.Event()
        self._seed, self._chance = seed, random.Random(seed)
        self._http = httpx.Client(base_url=site.url, headers=site.headers, timeout=60, trust_env=False)

    def run(self):
        try:
            with self._http:
                self._chat()
        except Exception as error:
            self.problem = error

    def _chat(self):
        replies = []
        while not self.leaving.is_set() and len(self.parents) < MOST_MESSAGES:
            forks = replies and self._chance.random() < 0.2
            parent = self._chance.choice(replies) if forks else next(reversed(replies), None)
            text = f"{MARK}{secrets.token_hex(4)}"
            replies.append(self._send(parent, text))
            self.parents[text] = parent
            self._wait_for(replies[-1])

    def _wait_for(self, reply):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._insist("GET", f"/api/v1/turns/{reply}").json()["status"] == "streaming":
            assert time.monotonic() < deadline, f"reply {reply} never ended"
            time.sleep(0.5)

    def _send(self, parent, text):
        headers = {"Idempotency-Key": text}
        if self._seed % 2:
            body = {"parent": parent, "text": text, "wait": False}
            path = f"/api/v1/conversations/{self.conversation}/turns"
            return self._insist("POST", path, json=body, headers=headers).json()["replies"][0]["id"]
        form = {"conversation": self.conversation, "parent": parent or "", "text": text}
        moved = self._insist("POST", "/send/", data=form, headers=headers | {"HX-Request": "true"})
        return moved.headers["Location"].split("/")[3]

    def _insist(self, method, path, **options):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                response = self._http.request(method, path, **options)
                if response.status_code in (200, 303):
                    return response
                assert response.status_code == 503, f"{method} {path}: {response} {response.text}"
                self.refusals.append(response.json()["detail"])
            time.sleep(0.3)
        raise TimeoutError(f"{method} {path} never succeeded")
