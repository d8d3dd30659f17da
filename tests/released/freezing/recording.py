"""What the release answers when it opens the frozen folder. Later code is held to this."""

from itertools import count

from tests.released.pages import Visitor, behind_links
from tests.support.api import Api


def answers_of(server, site):
    apis = {name: Api(server.url, token) for name, token in site.facts["tokens"].items()}
    apis["writer"].finished(site.facts["running_reply"])
    owner = apis["owner"]
    accounts = {name: _account(apis[name]) for name in ("owner", "member", "accountant")}
    accounts["owner"] |= _get(owner, *(f"/replays/{each}" for each in site.replays))
    with Visitor(server.url) as anyone:
        shares = behind_links(anyone, **site.facts["shares"])
    restored = {}
    for entry in accounts["owner"]["/trash"]["items"]:
        conversation = f"/conversations/{entry['conversation_id']}"
        path = f"/turns/{entry['turn_id']}/restore" if entry["turn_id"] else f"{conversation}/restore"
        owner.ok("POST", path)
        restored[path] = _conversation(owner, conversation)
    return {"accounts": accounts, "shares": shares, "restored": restored}


def _get(api, *paths):
    return {path: api.ok("GET", path) for path in paths}


def _account(api):
    lists = _get(api, "/conversations", "/conversations?archived=true")
    answers = lists | _get(api, "/presets", "/shares", "/trash")
    for listed in lists.values():
        assert listed["count"] == len(listed["items"])
        for conversation in listed["items"]:
            answers |= _conversation(api, f"/conversations/{conversation['id']}")
    return answers


def _conversation(api, path):
    answers = _get(api, path, f"{path}/thread", f"{path}/summaries")
    for turn in answers[path]["turns"]:
        for cycle in count(1):
            sent = f"/turns/{turn['id']}/request?cycle={cycle}"
            if (answer := api.http.get(sent)).status_code == 404:
                break
            answers[sent] = answer.raise_for_status().json()
    return answers


def check_against_the_provider(answers, site):
    """What was sent is worth keeping only if it is what arrived. These connections pass it on unchanged."""
    arrived, owner = (
        [request.body.get("messages") for request in site.fake.requests],
        answers["accounts"]["owner"],
    )
    redacted = {
        turn["id"] for turn in owner[f"/conversations/{site.facts['redacted']['conversation']}"]["turns"]
    }
    for path, sent in owner.items():
        if "/request?" in path and sent["model"].startswith("stored/"):
            assert sent["messages"] in arrived or sent["awaits_summary"] or path.split("/")[2] in redacted, (
                path
            )
