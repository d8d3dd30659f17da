"""Programs that follow a release's OpenAPI file and docs. Each yields what no longer works."""

import json
import os
import re
import shutil
import subprocess
from contextlib import chdir, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest

from tests.formats import samples
from tests.released.calls import answer_the_client
from tests.released.installs import api_as
from tests.released.openapi import breaking_changes, operations_of
from tests.released.pages import Visitor, shown_turns
from tests.released.replaying import operation_of, replay
from tests.support.waiting import eventually

ENV_FILE = "COPPICE_METRICS_TOKEN=a-token-for-metrics\nCOPPICE_LOG_FORMAT=json\nCOPPICE_LOG_LEVEL=info\n"
_PROMETHEUS = {"Authorization": "Bearer a-token-for-metrics"}


def openapi_file(release, server, fake):
    with Visitor(server.url) as anyone:
        yield from breaking_changes(release.load("openapi.json"), anyone.get("/api/v1/openapi.json").json())


def every_operation(release, server, fake):
    operations, subjects = operations_of(release.load("openapi.json")), release.load("calls.json.gz").values()
    answered = [record["call"] for records in subjects for record in records if record["status"] < 300]
    assert {operation_of(call, operations) for call in answered} == operations.keys()
    http = api_as("admin", release, server).http
    for records in subjects:
        fake.reset()
        yield from replay(http, fake, records, operations)


def curl_example(release, server, fake):
    if not (shutil.which("curl") and shutil.which("jq")):
        pytest.skip("the example needs curl and jq")
    [example] = release.examples("api.md", "sh")
    before, after = example.split("http://127.0.0.1:8000")
    environment = {"PATH": os.environ["PATH"], "TOKEN": release.facts["tokens"]["accountant"]}
    ran = subprocess.run(["sh", "-c", before + server.url + after], env=environment, capture_output=True)
    if ran.stdout != b"Answer to: Name a tree.\n":
        yield f"The curl example prints {ran.stdout + ran.stderr}"


def python_examples(release, server, fake):
    fake.respond, names, findings = answer_the_client, {}, []
    examples = [*release.examples("python.md", "python"), release.page("client_program.py")]
    account = {"COPPICE_URL": server.url, "COPPICE_TOKEN": release.facts["tokens"]["accountant"]}
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        patch.dict(os.environ, account),
        redirect_stdout(StringIO()) as printed,
    ):
        Path("leaf.png").write_bytes(samples.png())
        for number, code in enumerate(examples, 1):
            try:
                exec(code, names)
            except Exception as error:
                findings.append(f"Python example {number} raises {error!r}")
    yield from findings
    for expected in ("Hazel, of course.stop", '{"metres":4.0}', "\n422 "):
        if expected not in printed.getvalue():
            yield f"No Python example prints {expected!r}"


def page_addresses(release, server, fake):
    [listed] = release.find("api.md", r"^- The pages (.+)")
    addresses = re.findall(r"`(.+?)`", listed) + release.find("review.md", r"`(/admin/.+?)`")
    addresses += release.find("api.md", r"`(/api/v1/docs)`")
    branch, share = release.facts["branch"], release.facts["shares"]["paths"][0]
    values = {"conversation": branch["conversation"], "turn": branch["turns"][-1]["id"]}
    values["token"] = share.split("/")[2]
    cookies = release.facts["cookies"]
    with Visitor(server.url, cookies["owner"]) as owner, Visitor(server.url, cookies["admin"]) as admin:
        for address in addresses:
            visitor = admin if address.startswith("/admin/") else owner
            path = re.sub(r"<(\w+)>", lambda name: values[name[1]], address)
            answer = visitor.get(path, headers=_PROMETHEUS)
            if answer.status_code != 200 or answer.url.params.get("next"):
                yield f"The page {address} does not open"
        page = owner.read("/c/{conversation}/{turn}/".format(**values))
    if [branch["turns"][0]["id"], "user", "complete"] not in shown_turns(page):
        yield "A turn is no article with data-turn-id, data-role and data-status"
    if not page.select("[aria-label=Message]"):
        yield "No box is named Message"


def metric_names(release, server, fake):
    with Visitor(server.url) as prometheus:
        scraped = prometheus.get("/metrics", headers=_PROMETHEUS).text
    for name in release.find("self-hosting.md", r"`(coppice_\w+)`"):
        if f"# TYPE {name} " not in scraped:
            yield f"The metric {name} is gone"


def log_fields(release, server, fake):
    api_as("accountant", release, server).chat("Log this.")
    # The line can come just after the answer. If it never does, that is a finding below.
    with suppress(AssertionError):
        eventually(lambda: '"Reply ended"' in server.output, 20)
    lines = [json.loads(line) for line in re.findall(r"^\{.*\}$", server.output, re.MULTILINE)]
    for event, fields in release.find("self-hosting.md", r"^\| `([A-Z][a-z]+ [a-z]+)` \| (.+) \|"):
        logged = next((line for line in lines if line.get("event") == event), {})
        expected = ("time", "level", "logger", *re.findall(r"\w+", fields))
        yield from (f"The log event {event} has no {field}" for field in expected if field not in logged)


PROGRAMS = (
    openapi_file,
    every_operation,
    curl_example,
    python_examples,
    page_addresses,
    metric_names,
    log_fields,
)
