"""Forms as a browser posts them: the page's own fields, with its key and what it saw."""

from collections import defaultdict

from bs4 import BeautifulSoup
from django.utils.http import urlencode

FORM = "application/x-www-form-urlencoded"
_FIELDS = ["input", "textarea", "select"]


def fields_in(html, selector="form"):
    fields = defaultdict(list)
    for each in BeautifulSoup(html, "lxml").select_one(selector).find_all(_FIELDS, {"name": True}):
        if each.name == "select":
            chosen = each.select("[selected]") or (
                [] if each.has_attr("multiple") else each.select("option")[:1]
            )
            fields[each["name"]] += [option["value"] for option in chosen]
        elif each.name == "textarea":
            fields[each["name"]].append(each.text.removeprefix("\n"))
        elif each.get("type") in ("checkbox", "radio"):
            fields[each["name"]] += [each.get("value", "on")] * each.has_attr("checked")
        elif each.get("type") != "submit":
            fields[each["name"]].append(each.get("value", ""))
    return dict(fields)


class OpenForm:
    """For Django's test client. It stays as it was opened, however often it is sent."""

    def __init__(self, client, page, selector="form", action=None):
        self.client, self.action = client, action or page
        self.fields = fields_in(client.get(page).text, selector)

    def send(self, **changes):
        return self.client.post(self.action, urlencode(self.fields | changes, doseq=True), content_type=FORM)
