"""Logs and metrics."""

import json
import logging

import httpx
import pytest
from django.db import IntegrityError, OperationalError
from django.test import Client, override_settings
from prometheus_client.parser import text_string_to_metric_families

from chatsite.logs import JsonFormatter, TextFormatter
from tests.fake_provider import Reply
from tests.support.waiting import eventually

TOKEN = "a-long-enough-token"
PRIVATE = "nightjar"


def test_a_servers_logs_and_metrics_count_what_happened_and_quote_nobody(new_server, fake):
    server = new_server(
        fake, COPPICE_METRICS_TOKEN=TOKEN, COPPICE_LOG_FORMAT="JSON", COPPICE_LOG_LEVEL="INFO"
    )
    api = server.add_user()
    fake.script(Reply(f"A {PRIVATE} sings"), Reply(status=400, message=f"You said {PRIVATE}"))
    _, turns = api.chat(f"The {PRIVATE}", PRIVATE)
    api.ok("GET", f"/search?q={PRIVATE}")
    api.http.get(f"/{PRIVATE}")
    eventually(lambda: server.output.count("Reply ended") == 2)

    def scrape(token):
        return httpx.get(
            f"{server.url}/metrics", headers={"Authorization": f"Bearer {token}"}, trust_env=False
        )

    assert [scrape(token).status_code for token in ("wrong", api.token, TOKEN)] == [401, 401, 200]
    text = scrape(TOKEN).text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert (
        values["coppice_replies_total", "", "complete"]
        == values["coppice_replies_total", "refused", "failed"]
        == 1
    )
    assert values["coppice_tokens_total", "output"] == 3
    assert values["coppice_requests_total", "/api/v1/search", "200"] == 1

    lines = [json.loads(line) for line in server.output.splitlines() if line.startswith("{")]
    ended = [(line["reply"], line["status"]) for line in lines if line["event"] == "Reply ended"]
    assert ended == [(turns[1]["id"], "complete"), (turns[3]["id"], "failed")]
    assert PRIVATE not in server.output + text


def test_probes_need_no_public_host_name(database):
    with override_settings(ALLOWED_HOSTS=["chat.example.com", "localhost"], METRICS_TOKEN=TOKEN):
        client = Client(headers={"Host": "app-2:8000", "Authorization": f"Bearer {TOKEN}"})
        assert [client.get(path).status_code for path in ("/healthz", "/metrics", "/")] == [200, 200, 400]


def test_metrics_are_off_without_a_token(server):
    assert (
        httpx.get(f"{server.url}/metrics", headers={"Authorization": "Bearer"}, trust_env=False).status_code
        == 404
    )


@pytest.mark.parametrize("formatter", [JsonFormatter(), TextFormatter()])
@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (ValueError(PRIVATE), "ValueError"),
        (IntegrityError(f"Failing row contains ({PRIVATE})"), "IntegrityError"),
        (OperationalError(f"database is locked\nCONTEXT: {PRIVATE}"), "OperationalError: database is locked"),
        (OSError(28, "No space left on device", PRIVATE), "OSError: No space left on device"),
    ],
)
def test_an_exception_is_logged_with_its_stack_but_not_its_words(formatter, error, shown, caplog):
    try:
        raise RuntimeError(PRIVATE) from error
    except RuntimeError:
        logging.getLogger("conversations.anything").exception("It failed", extra={"cause": error})
        logging.getLogger("a.library").exception("Could not parse %s", PRIVATE)
        logging.getLogger("a.library").exception(f"Could not parse {PRIVATE}")
    lines = list(map(formatter.format, caplog.records))
    assert len(lines) == 3
    for line in lines:
        assert (shown in line, "test_observing.py" in line, PRIVATE in line) == (True, True, False)
