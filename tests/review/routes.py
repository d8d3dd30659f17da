"""Every route that the site serves, and a request that each one carries out."""

import json
import re

from django.urls import URLResolver, get_resolver

from conversations.api.routes import api
from tests.support.models import MODELS


def _patterns(resolver, prefix="", namespace=""):
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            inner = f"{entry.namespace}:" if entry.namespace else namespace
            yield from _patterns(entry, prefix + str(entry.pattern), inner)
        else:
            route = re.sub(r"\(\?P<(\w+)>.*?\)|<(?:\w+:)?(\w+)>", r"{\1\2}", prefix + str(entry.pattern))
            yield entry.name and namespace + entry.name, "/" + route.replace("^", "").rstrip("$")


_SCHEMA = api.get_openapi_schema()["paths"]
_PAGES = [(name, path) for name, path in _patterns(get_resolver()) if path not in _SCHEMA]

UNNAMED_PATHS = [path for name, path in _PAGES if not name]
PAGE_PATHS = {name: path for name, path in _PAGES if name}
# An API route is named by its path, without the names of its ids.
API_PATHS = {re.sub(r"{\w+}", "{}", path.removeprefix("/api/v1")): path for path in _SCHEMA}
API_METHODS = {(name, method.upper()) for name, path in API_PATHS.items() for method in _SCHEMA[path]}
PATHS = PAGE_PATHS | API_PATHS

AN_ID = re.compile(r"{(\w+_id)}")

_TEXT = {"text": "x"}
_MESSAGE = {"conversation": "{conversation_id}", "parent": "{turn_id}", **_TEXT}
_OTHER_BRANCH = {"turns": "{other_id}"}
_BOTH_BRANCHES = {"turns": ["{turn_id}", "{other_id}"]}
_VARIANTS = {"variants": [{"name": "x"}]}
_WRITTEN = [{"role": "user", "parts": [{"type": "text", **_TEXT}]}]

# The query, form or JSON body. A route that is not here needs none.
FIELDS = {
    "home": {"like": "{conversation_id}"},
    "send": _MESSAGE | {"files": '[{"id": "{upload_id}"}]'},
    "preview": _MESSAGE,
    "setup_from_here": {"seen": "{}", "system_prompt": "x"},
    "search": {"q": "private"},
    "favour_model": {"model": "openai/model-a"},
    "change_many": {"action": "archive", "ids": "{conversation_id}"},
    "export_many": {"format": "markdown", "ids": "{conversation_id}"},
    "change_star": {"starred": "false"},
    "/conversation-changes": {"action": "archive", "conversations": ["{conversation_id}"]},
    "import": {"files": '[["a.json", 2]]'},
    "export": {"format": "markdown"},
    "new_token": {"name": "x"},
    "compare": _BOTH_BRANCHES,
    "difference": _BOTH_BRANCHES,
    "main_line": _OTHER_BRANCH,
    "prune": _OTHER_BRANCH,
    "edit": _TEXT,
    "/turns/{}/keep-following": {"keep_through": "{other_id}"},
    **dict.fromkeys(["instructions", "/instructions"], _TEXT),
    **{
        name: {"name": name[:20], **_TEXT}
        for name in ("new_prompt", "saved_prompt", "save_prompt", "/prompts")
    },
    **{name: {"name": name, "model": MODELS[0]} for name in ("new_preset", "preset")},
    "/presets/{}": {"shared": False},
    "launch": {"models": '["openai/model-a"]', "cards": "[1]"},
    "add_variant": {"model": "openai/model-a"},
    "rename_experiment": {"name": "x"},
    "column_preset": {"name": "x"},
    "grid_message": _TEXT,
    "grid_rename_variant": {"name": "x"},
    "grid_cell": {"do": "retry"},
    "decide": {"approve": "call"},
    "mark": {"starred": "true"},
    "fact": _TEXT,
    "summary": _TEXT,
    "window": {"start": 0, "stop": 1},
    "name": {"name": "x"},
    "continue_from": {"start": 1},
    "ask": {"quote": "private", **_TEXT},
    "bring_back": _OTHER_BRANCH | _TEXT,
    "summarise": _OTHER_BRANCH,
    "quote": {"quoted": "{other_id}"},
    "replay": _OTHER_BRANCH,
    "estimate": _OTHER_BRANCH,
    "export_turn": {"format": "markdown"},
    "rate": {"rating": "good"},
    "report": {"reason": "x"},
    "switch_sharing": {"allowed": "true"},
    "admin:conversations_conversation_changelist": {"action": "export_csv"},
    "admin:review_flag": {"reason": "x"},
    "admin:review_work": {"note": "x"},
    "/search": {"q": "private"},
    "/threads": {"parent": None, "turns": _WRITTEN},
    "/conversations/{}/turns": {"parent": "{turn_id}", "parts": [{"type": "file", "upload": "{upload_id}"}]},
    "/conversations/{}/preview": {"parent": "{turn_id}", **_TEXT},
    "/conversations/{}/main-line": {"turn": "{turn_id}"},
    "/conversations/{}/advance": {"parents": ["{turn_id}", "{other_id}"], **_TEXT},
    "/conversations/{}/compare": _BOTH_BRANCHES,
    "/conversations/{}/prune": {"turns": ["{other_id}"]},
    "/conversations/{}/preset": {"name": "x"},
    "/experiments/{}/variants/{}/preset": {"name": "x"},
    "/conversations/{}/thread": {"through": "{other_id}"},
    "/turns/{}/edit": _TEXT,
    "/turns/{}/name": {"name": "x"},
    "/turns/{}/ask": {"quote": "private", **_TEXT},
    "/turns/{}/draft-note": {"sources": ["{other_id}"]},
    "/turns/{}/bring-back": {"sources": ["{other_id}"], **_TEXT},
    "/turns/{}/replay": {"onto": "{root_id}"},
    "/turns/{}/replay/estimate": {"onto": "{root_id}"},
    "/turns/{}/edit-and-replay": {"last": "{other_id}", **_TEXT},
    **dict.fromkeys(["/turns/{}/experiment", "/turns/{}/experiment/estimate"], _VARIANTS),
    **dict.fromkeys(["/experiments/{}/variants", "/experiments/{}/estimate"], _VARIANTS),
    "/experiments/{}": {"name": "x"},
    "/experiments/{}/variants/{}": {"name": "x"},
    "/experiments/{}/messages": _TEXT,
    "/experiments/{}/picks/{}": {"column": 0},
    "/turns/{}/fact": _TEXT,
    "/turns/{}/summary": _TEXT,
    "/turns/{}/tool-results": {"results": [{"call_id": "call", **_TEXT}]},
    "/turns/{}/rating": {"rating": "good"},
    "/turns/{}/report": {"reason": "x"},
}


def template_of(name):
    return [PATHS[name], FIELDS.get(name, {})]


def filled(template, ids):
    """A path or some fields, with each {name} replaced by that attribute of `ids`."""
    return json.loads(re.sub(r"{(\w+)}", lambda found: str(getattr(ids, found[1])), json.dumps(template)))


def request_for(name, method, path, fields):
    """The arguments for httpx."""
    request = {"method": method, "url": path}
    if method == "GET":
        return request | {"params": fields}
    if name in ("upload", "/uploads", "transcribe", "/transcriptions"):
        return request | {"files": {"file": ("a.txt", b"text")}}
    if name == "import_chunk":
        return request | {"content": b"[]"}
    return request | {"json" if name in API_PATHS else "data": fields}
