"""Uses a server's pages as a browser does, knowing nothing of the code behind them."""

import httpx
from bs4 import BeautifulSoup

from tests.support.clients import CLIENT_DEFAULTS


class Visitor(httpx.Client):
    def __init__(self, url, cookies=None):
        super().__init__(base_url=url, cookies=cookies, follow_redirects=True, **CLIENT_DEFAULTS)

    def read(self, path):
        return BeautifulSoup(self.get(path).raise_for_status().text, "lxml")

    def submit(self, path, /, **fields):
        answer = self.post(path, data=fields, headers=self.csrf_header())
        page = BeautifulSoup(answer.raise_for_status().text, "lxml")
        assert not page.select(".errorlist, .message--error"), page.text
        return page

    def csrf_header(self):
        if "coppice_csrf" not in self.cookies:
            self.get("/accounts/login/")
        return {"X-CSRFToken": self.cookies["coppice_csrf"]}

    def sign_in(self, name, password):
        self.submit("/accounts/login/", login=name, password=password)
        assert self.is_signed_in()

    def is_signed_in(self):
        return self.get("/", follow_redirects=False).status_code == 200


def shown_turns(page):
    """Each turn's id, role and status, by the attributes that are public."""
    names = ("data-turn-id", "data-role", "data-status")
    return [[article.get(name) for name in names] for article in page.select("article[data-turn-id]")]


def behind_links(visitor, paths, look_for):
    """For each share link, its turns, and which words its page and that page's own links lead to."""
    seen = {}
    for path in paths:
        page = visitor.read(path)
        linked = (visitor.get(link["href"]).text for link in page.select(f'a[href^="{path}"]'))
        text = " ".join([str(page), *linked])
        seen[path] = {"turns": shown_turns(page), "found": [words for words in look_for if words in text]}
    return seen
