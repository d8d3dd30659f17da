import logging
import traceback
from email.utils import formatdate

import pytest

from conversations.core.errors import FailureKind
from conversations.providers import retry_after
from conversations.providers.protocol import Endpoint
from tests.fake_provider import Reply
from tests.providers.calls import ask, endpoint_at, failure_of, happens


def assert_plain(error):
    message = str(error)
    assert message.startswith("The connection “work” ")
    assert not [noise for noise in ("litellm", "Exception", "Error", "{", "\n", "b'") if noise in message]


@pytest.mark.parametrize(
    ("status", "said", "expected"),
    [
        (400, "Something is odd", FailureKind.REFUSED),
        (400, "prompt is too long: 9 tokens > 8 maximum", FailureKind.CONTEXT_TOO_LONG),
        (403, "Not in your region", FailureKind.REFUSED),
        (429, "Slow down", FailureKind.RATE_LIMIT),
        (500, "We broke", FailureKind.OVERLOADED),
        (529, "Too busy", FailureKind.OVERLOADED),
    ],
)
async def test_an_http_error_is_explained_and_not_retried(fake, kind, status, said, expected):
    fake.script(Reply(status=status, message=said))
    _, error = await failure_of(ask(endpoint_at(fake, kind)))
    assert error.kind == expected
    assert f"“{said}”" in str(error)
    assert len(fake.requests) == 1
    assert_plain(error)


async def test_a_wrong_key_is_named_but_never_shown(fake, kind, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    wrong = "wrong-" + fake.key[8:]
    _, error = await failure_of(ask(endpoint_at(fake, kind, key=wrong)))
    assert error.kind == FailureKind.BAD_KEY
    assert wrong not in "".join(traceback.format_exception(error)) + caplog.text
    assert capfd.readouterr() == ("", "")
    assert_plain(error)


async def test_a_key_that_cannot_be_a_header_is_not_sent(fake, kind):
    _, error = await failure_of(ask(endpoint_at(fake, kind, key="first\nsecond")))
    assert (error.kind, fake.paths) == (FailureKind.BAD_KEY, [])


async def test_an_unknown_model_is_named(fake, kind):
    _, error = await failure_of(ask(endpoint_at(fake, kind), "missing-one"))
    assert error.kind == FailureKind.UNKNOWN_MODEL
    assert "no model named missing-one" in str(error)


async def test_a_login_page_is_not_an_empty_reply(fake, kind):
    fake.script(Reply(ending="login_page"))
    _, error = await failure_of(ask(endpoint_at(fake, kind)))
    assert error.kind == FailureKind.BAD_RESPONSE
    assert "login page" in str(error)


@pytest.mark.parametrize("ending", ["cut", "clean_cut"])
async def test_a_cut_stream_fails_after_its_text(fake, kind, ending):
    fake.script(Reply("Half an", ending=ending))
    text, error = await failure_of(ask(endpoint_at(fake, kind)))
    assert (text, error.kind) == ("Half an", FailureKind.CUT_STREAM)
    assert_plain(error)


@pytest.mark.parametrize("before", ["Half an", ""])
async def test_an_error_event_fails_with_the_providers_words(fake, kind, before):
    fake.script(Reply(before, ending="error_event", message="The engine fell over."))
    text, error = await failure_of(ask(endpoint_at(fake, kind)))
    assert (text, error.kind) == (before, FailureKind.CUT_STREAM)
    assert "The engine fell over" in str(error)
    assert_plain(error)


@pytest.mark.parametrize("pause", [{"pause_before_headers": True}, {"pause_after": 1}], ids=str)
async def test_silence_ends_the_request(fake, kind, pause):
    fake.respond = lambda _: Reply("One two", **pause)
    # On a busy machine the time can run out before the request has been sent.
    for _ in range(20):
        _, error = await failure_of(ask(endpoint_at(fake, kind), silence_seconds=0.5))
        assert error.kind == FailureKind.TIMEOUT
        assert "0.5 seconds" in str(error)
        if fake.requests:
            break
    assert await happens(fake.requests[0].closed_early)


async def test_a_refused_connection_names_the_host(dead_url, kind):
    _, error = await failure_of(ask(Endpoint("work", kind, dead_url, "key")))
    assert error.kind == FailureKind.UNREACHABLE
    assert dead_url.removeprefix("http://") in str(error)
    assert_plain(error)


async def test_a_url_without_a_scheme_is_explained(fake):
    _, error = await failure_of(ask(Endpoint("work", "compatible", fake.openai_url.removeprefix("http://"))))
    assert "starts with http://" in str(error)


@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        ({"status": 429, "retry_after": 7}, 7),
        ({"status": 503}, 0),
        ({"ending": "hang_up"}, 0),
        ({"ending": "error_event", "message": "Overloaded"}, 0),
        ({"text": "Half an", "ending": "cut"}, None),
        ({"status": 402}, None),
        ({"status": 400}, None),
    ],
    ids=str,
)
async def test_only_what_may_pass_is_worth_retrying(fake, kind, reply, wait):
    fake.script(Reply(**reply))
    _, error = await failure_of(ask(endpoint_at(fake, kind)))
    assert error.retry_after == wait
    assert ("Wait 7 seconds" in str(error)) == (wait == 7)


async def test_waiting_does_not_bring_credit_back(fake):
    fake.script(Reply(status=429, code="insufficient_quota", retry_after=1))
    assert (await failure_of(ask(endpoint_at(fake, "openai"))))[1].retry_after is None


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after-ms": "1500", "retry-after": "2"}, 1.5),
        ({"retry-after": formatdate(1030, usegmt=True)}, 30),
        *(({"retry-after": odd}, 0) for odd in (formatdate(5, usegmt=True), "soon", "-1", "nan", "inf")),
    ],
)
def test_reading_a_wait(monkeypatch, headers, wait):
    monkeypatch.setattr(retry_after.time, "time", lambda: 1000)
    assert retry_after.seconds_to_wait(headers, "") == wait
