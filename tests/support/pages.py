"""Asks for the chat page and its fragments as a tab would, without a browser."""

from urllib.parse import urlencode

from bs4 import BeautifulSoup

from tests.support.people import browser_like_client


class PlainTab:
    def __init__(self, server, user):
        self.http = browser_like_client(server, user)
        self.page = None

    @property
    def place(self):
        return self.page.select_one("#place") if self.page else {}

    @property
    def ends(self):
        return list(
            filter(None, (self.place.get("data-end") or self.place.get("data-columns", "")).split(","))
        )

    @property
    def is_fork(self):
        return self.place.get("data-fork") is not None

    def ask(self, method, path, **fields):
        shown = {"shown": ",".join(self.ends), "shows_fork": self.is_fork}
        headers = {"HX-Request": "true", "Coppice-Place": urlencode(shown)}
        return self.http.request(method, path, data=fields or None, headers=headers)

    def dialog(self, path):
        return BeautifulSoup(self.ask("GET", path).raise_for_status().text, "lxml")

    def open(self, path):
        self.page = self.dialog(path)
        return self

    def post(self, path, **fields):
        answer = self.ask("POST", path, **fields).raise_for_status()
        if answer.history:
            self.page = BeautifulSoup(answer.text, "lxml")

    def submit(self, dialog, **fields):
        self.post(dialog.form["action"], **{**hidden_fields(dialog), **fields})


def hidden_fields(dialog):
    return {field["name"]: field.get("value", "") for field in dialog.select("input[type=hidden]")}
