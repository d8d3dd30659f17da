"""The largest things that one person can ask for, each through the running server."""

import os
import random
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.big_files import big_files
from benchmarks.coppice_site import CoppiceSite
from benchmarks.history import add_history
from benchmarks.load import GREETING
from benchmarks.prose import Language
from tests.support import chatgpt
from tests.support.server import AS_SHIPPED

Work = tuple[str, Callable[[], object]]

MESSAGE_BYTES = 1024**2 - 100
_WORD = "zq7redactme"
_TURNS_IN_A_SMALL_CHAT = 5


class Person:
    def __init__(self, site: CoppiceSite, *, admin: bool = False) -> None:
        from conversations.actions.accounts.users import create_api_token
        from tests.support.api import Api
        from tests.support.people import browser_like_client, new_user

        self.user = new_user(admin=admin)
        self.api, self._pages = (
            Api(site.server.url, create_api_token(self.user)),
            browser_like_client(site.server, self.user),
        )

    def call(self, method: str, path: str, **request: Any) -> None:
        """The answer is not parsed, which would hold up the bystander, who is in this process too."""
        self.api.http.request(method, path, timeout=None, **request).raise_for_status()

    def post(self, path: str, **fields: str) -> str:
        response = self._pages.post(path, data=fields, timeout=None, follow_redirects=False)
        assert response.status_code < 400, response.text
        return response.text


def jobs_on(site: CoppiceSite, size: int) -> Iterator[Work]:
    """Each is set up before it is yielded, and must be done before the next is asked for."""
    owner, language = Person(site), Language()
    add_history(size, lambda _: owner.user, language, length=size, ending=f" {_WORD}")
    tree = owner.user.conversations.get()
    second, last = (tree.turns.get(sequence=sequence).id for sequence in (2, size))
    yield "Prune", partial(owner.call, "DELETE", f"/turns/{second}")
    yield "Restore", partial(owner.call, "POST", f"/turns/{second}/restore")
    yield "Split off", partial(owner.post, f"/turns/{last}/split/")
    owner.call("DELETE", f"/conversations/{owner.user.conversations.get(origin=last).id}")
    yield "Erase a conversation", partial(owner.call, "DELETE", "/trash")
    yield "Redact a word that is in every turn", partial(_redact, Person(site, admin=True), second)
    owner.call("DELETE", f"/turns/{second}")
    yield "Erase a prune", partial(owner.call, "DELETE", f"/trash/turns/{second}")
    yield from _grafting(owner, language, size)
    for name in ("Empty a trash of small chats", "Delete an account of small chats"):
        person = Person(site)
        add_history(size, lambda _, user=person.user: user, language, length=_TURNS_IN_A_SMALL_CHAT)
        if name.startswith("Empty"):
            person.user.conversations.update(trashed_at=tree.created_at)
            yield name, partial(person.call, "DELETE", "/trash")
        else:
            yield name, partial(person.post, "/accounts/delete/", proof=person.user.username)
    owner.call("DELETE", f"/conversations/{owner.api.chat(GREETING.prompt)[0]}")
    yield "Erase one exchange, on a site of that size", partial(owner.call, "DELETE", "/trash")


def large_inputs(site: CoppiceSite) -> Iterator[Work]:
    sender, chance = Person(site), random.Random(1)

    def letters(first: int, last: int, word_length: int = 10**9) -> str:
        made = (
            chr(chance.randint(first, last)) + " " * (index % word_length == 0)
            for index in range(MESSAGE_BYTES)
        )
        return "".join(made)

    texts = {
        "Latin, no word twice": letters(ord("a"), ord("z"), 6),
        "Cyrillic": letters(0x410, 0x44F, 6),
        "Chinese": letters(0x4E00, 0x9FFF),
        "Thai": letters(0xE01, 0xE2E),
        "emoji": letters(0x1F600, 0x1F64F),
        "one letter with all the accents": "a" + "\u0301\u0316" * MESSAGE_BYTES,
    }
    for name, text in texts.items():
        body = {"parent": None, "text": _one_message_of(text)}
        yield (
            f"1 MB: {name}",
            partial(sender.call, "POST", f"/conversations/{sender.api.create()}/turns", json=body),
        )
    conversation = sender.api.create()
    ends = [sender.api.send(conversation, None, GREETING.prompt)[1]["id"] for _ in range(6)]
    table = "".join(
        f"| {number} | {chance.random():.4f} | Row{number} |\n" for number in range(MESSAGE_BYTES // 20)
    )
    body = {"parents": ends, "text": _one_message_of(table)}
    yield (
        "1 MB: a table, to six branches",
        partial(sender.call, "POST", f"/conversations/{conversation}/advance", json=body),
    )
    for name, data in big_files():
        yield f"A 25 MB {name}", partial(sender.call, "POST", "/uploads", files={"file": (name, data)})


def _one_message_of(text: str) -> str:
    return f"{GREETING.prompt}\n{text}".encode()[:MESSAGE_BYTES].decode(errors="ignore")


def _redact(reviewer: Person, turn_id: object) -> None:
    path = f"/admin/conversations/conversation/turns/{turn_id}/redact/"
    [seen] = re.findall(r'name="seen" value="(\w+)"', reviewer.post(path, words=_WORD, only_looking="1"))
    reviewer.post(path, words=_WORD, seen=seen)


def _grafting(owner: Person, language: Language, size: int) -> Iterator[Work]:
    texts = [language.text(20) for _ in range(size)]
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "conversations.json")
        command = [*AS_SHIPPED, "import_chats", "--user", owner.user.username, export]
        bring_in = partial(subprocess.run, command, env=os.environ, check=True, capture_output=True)
        for length in (2, size):
            chatgpt.save(export, chatgpt.conversation("grown", [None, *range(length - 1)], texts=texts))
            if length == 2:
                bring_in()
        yield "Graft an import", bring_in
