"""One browser tab, worked through hands.js."""

import json
from pathlib import Path

from tests.walk.views import Form, Row, Served, View

SCRIPT = "\n".join(Path(__file__).with_name(name).read_text() for name in ("markup.js", "hands.js"))


class NotOffered(Exception):
    """The page has no such control now."""


class Wrong(Exception):
    """A rule, and what an operation saw on a page that the oracle does not look at."""


class Tab:
    def __init__(self, page):
        self.page = page
        self.acts = 0

    def _call(self, name, *arguments):
        return self.page.evaluate("([name, given]) => hands[name](...given)", [name, list(arguments)])

    def do(self, name, *arguments):
        if not (result := self._call(name, *arguments)):
            raise NotOffered(f"{name} {arguments}")
        self.acts += 1
        return result

    def look(self, *, with_fresh, after_milliseconds=0):
        """It waits that long only if the page hears nothing."""
        seen = json.loads(self._call("look", with_fresh, after_milliseconds))
        live, fresh = seen["live"], seen["fresh"] or {}
        live["forms"] = [Form(**form) for form in live["forms"]]
        return View(
            **seen["served"],
            **live,
            # A tab whose branch is pruned has no fresh page to equal, and its map is left as it was.
            rows=[] if live["is_gone"] else [Row(**row) for row in seen["rows"]],
            heard=seen["heard"],
            fresh=Served(**fresh["served"]) if fresh else None,
            fresh_status=fresh.get("status"),
            fresh_revision=fresh.get("revision"),
        )

    def form(self, region):
        form = json.loads(self._call("form", region))
        return form and Form(**form)

    def read(self, what, after_milliseconds=0):
        """A page that is not the chat, by the name of its reader in markup.js."""
        return json.loads(self._call("read", what, after_milliseconds))

    def path_to(self, turn):
        """A column shows only the end of its path."""
        return Served(**json.loads(self._call("pathTo", turn.id)))
