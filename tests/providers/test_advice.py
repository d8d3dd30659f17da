"""Providers' real refusals, and what each is taken for."""

import json

import pytest

from conversations.core.errors import FailureKind
from conversations.providers.failures import Failures
from conversations.providers.protocol import Endpoint
from tests.fake_provider import Reply
from tests.providers.calls import failure_of

FAILURES = Failures(Endpoint("work", "compatible"), "model-a")


def refusal(status, said, headers=None):
    return FAILURES.of_status(status, json.dumps({"error": {"message": said}}), headers)


@pytest.mark.parametrize(
    "said",
    [
        "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens",
        "Your input exceeds the context window of this model",
        "Input tokens exceed the configured limit of 272000 tokens",
        "prompt is too long: 200251 tokens > 200000 maximum",
        "input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000",
        "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)",
        "request (2000 tokens) exceeds the available context size (1024 tokens), try increasing it",
        "the input length exceeds the context length",
        "Prompt contains 40000 tokens, too large for model with 32768 maximum context length",
        "Please reduce the length of the messages or completion",
        "This model's maximum prompt length is 131072 but the request contains 136973 tokens",
        "The decoder prompt (length 5000) is longer than the maximum model length of 4096",
        "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4097",
        "Input is too long for requested model",
        "Your request exceeded model token limit: 8192",
    ],
)
def test_too_long_is_known_and_keeps_its_numbers(said):
    for error in (refusal(400, said), FAILURES.of_error_event(said)):
        assert (error.kind, said in str(error)) == (FailureKind.CONTEXT_TOO_LONG, True)


@pytest.mark.parametrize(
    ("status", "said", "advice"),
    [
        (
            400,
            "max_tokens is too large: 99999. This model supports at most 16384 completion tokens",
            "output limit",
        ),
        (
            400,
            "max_tokens: 99999 > 64000, which is the maximum allowed number of output tokens",
            "output limit",
        ),
        (
            400,
            "`max_tokens` must be less than or equal to `8192`, less than the `context_window`",
            "output limit",
        ),
        (
            400,
            "'max_tokens' or 'max_completion_tokens' is too large: 9000. "
            "This model's maximum context length is 4096",
            "output limit",
        ),
        (413, "Request exceeds the maximum allowed number of bytes", "smaller files"),
        (403, "Country, region, or territory not supported", "what the account may use"),
        (403, "model-a requires moderation. Your input was flagged", "Change the message"),
        (404, "No endpoints found that support tool use", "Turn tools off"),
        (400, "model-a does not support tools", "Turn tools off"),
        (404, "No endpoints found that support image input", "without the file"),
        (404, "No endpoints found matching your data policy", "privacy settings"),
    ],
)
def test_the_advice_fits_the_refusal(status, said, advice):
    error = refusal(status, said)
    assert (error.kind, error.retry_after) == (FailureKind.REFUSED, None)
    assert advice in str(error).rpartition("”")[2]


def test_an_outage_says_how_long_to_wait():
    assert "Wait 5 minutes" in str(refusal(503, "Down for maintenance", {"retry-after": "300"}))


def test_a_validation_error_names_its_field():
    detail = [{"type": "extra_forbidden", "loc": ["body", "seed"], "msg": "Extra inputs are not permitted"}]
    error = FAILURES.of_status(422, json.dumps({"object": "error", "message": {"detail": detail}}))
    assert "“body.seed: Extra inputs are not permitted”" in str(error)


@pytest.mark.parametrize("is_in_stream", [False, True])
async def test_openrouters_cause_is_the_hosts_own_error(fake, chat, is_in_stream):
    raw = json.dumps({"type": "error", "error": {"message": "prompt is too long: 9 tokens > 8 maximum"}})
    body = json.dumps(
        {"error": {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}}
    )
    fake.script(Reply(body=f"data: {body}\n\n") if is_in_stream else Reply(body=body, status=400))
    _, error = await failure_of(chat())
    assert (error.kind, "9 tokens > 8" in str(error)) == (FailureKind.CONTEXT_TOO_LONG, True)
