"""What to tell a person when a connection fails: the cause, the provider's words, and the next step."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from conversations.core.errors import FailureKind, ProviderError
from conversations.providers.error_text import brief, causes_of, error_message, status_in_event
from conversations.providers.kinds import api_url
from conversations.providers.protocol import Endpoint
from conversations.providers.retry_after import in_words, seconds_to_wait

CHECK_URL = "An admin can check its URL in Settings."
TRY_AGAIN = "Try again, or choose another model."

# Providers disagree on the statuses for these, so their words are the better guide.
_BAD_KEY = re.compile(r"api key (not valid|expired)|(invalid|incorrect) api.key", re.I)
_UNKNOWN_MODEL = re.compile(r"not a valid model|invalid model|unknown model", re.I)
_TOO_LONG = re.compile(
    # “Context size has been exceeded” is llama.cpp's, when other people's calls have filled its cache.
    r"context.(length|window|size(?! has been exceeded)|limit)"
    r"|(prompt|input) (is )?too long|input token.*exceed"
    r"|maximum (prompt|model) length|reduce the length of the messages|exceeded model token limit"
    r"|range of input length|tokens \+ `max_new_tokens` must be",
    re.I,
)
# These may mention the window too, but a shorter history would not help.
_OUTPUT_LIMIT = re.compile(r"max_?(completion_|output_?)?tokens", re.I)
_OUTPUT_LIMIT_TOO_HIGH = re.compile(rf"{_OUTPUT_LIMIT.pattern}\W* (is too large|must be)", re.I)
# With the next step for each. OpenRouter gives 404 for what none of a model's hosts can do.
_UNSUPPORTED = (
    (re.compile(r"support (tool|function)|tool.choice requires", re.I), "Turn tools off"),
    (re.compile(r"support (image|file|audio|input audio)", re.I), "Send it without the file"),
    (re.compile(r"data policy", re.I), "Ask an admin to check the account's privacy settings"),
)


@dataclass(frozen=True)
class Failures:
    endpoint: Endpoint
    model_id: str = ""

    def of_status(self, status: int, body: str, headers: Mapping[str, str] | None = None) -> ProviderError:
        said = error_message(body)
        wait = seconds_to_wait(headers or {}, body)
        if 300 <= status < 400:
            return self.make(
                FailureKind.BAD_RESPONSE, "redirected the request, perhaps to a login page", CHECK_URL
            )
        if status == 401 or (status in (400, 403) and _BAD_KEY.search(said)):
            cause = "did not accept its API key" if self.endpoint.api_key else "needs an API key"
            advice = (
                "Replace your own key in Settings."
                if self.endpoint.is_own_key
                else "An admin can set the key."
            )
            return self.make(FailureKind.BAD_KEY, cause, advice, said)
        if status == 402 or (status == 429 and "insufficient_quota" in body):
            advice = f"{'You' if self.endpoint.is_own_key else 'An admin'} can check the account's billing."
            return self.make(FailureKind.RATE_LIMIT, "has run out of credit", advice, said)
        if status == 429:
            advice = f"Wait {in_words(wait)}, then try again."
            return self.make(FailureKind.RATE_LIMIT, "is over its rate limit", advice, said, wait)
        if _is_too_long(said, body):
            return self._too_long(said)
        if self.model_id and status < 500 and (step := _next_step(status, said)):
            advice = f"{step}, or choose another model."
            return self.make(FailureKind.REFUSED, f"refused the request (HTTP {status})", advice, said)
        if self.model_id and (status == 404 or _UNKNOWN_MODEL.search(said)):
            advice = "Choose another model, or ask an admin to check the connection's URL."
            return self.make(FailureKind.UNKNOWN_MODEL, f"has no model named {self.model_id}", advice, said)
        if status in (404, 405):
            return self.make(
                FailureKind.BAD_RESPONSE, f"has no API at its URL (HTTP {status})", CHECK_URL, said
            )
        if status in (408, 504):
            return self.make(FailureKind.TIMEOUT, f"timed out (HTTP {status})", TRY_AGAIN, said, wait)
        if status >= 500:
            advice = f"Wait {in_words(wait)}, then try again, or choose another model." if wait else TRY_AGAIN
            return self.make(
                FailureKind.OVERLOADED, f"is down or overloaded (HTTP {status})", advice, said, wait
            )
        advice = (
            "Change the message or choose another model."
            if self.model_id
            else "An admin can check its settings."
        )
        return self.make(FailureKind.REFUSED, f"refused the request (HTTP {status})", advice, said)

    def of_error_event(self, body: str) -> ProviderError:
        said, status = error_message(body), status_in_event(body)
        if 400 <= status < 500:
            return self.of_status(status, body)
        if _is_too_long(said, body):
            return self._too_long(said)
        if "overloaded" in said.lower():
            return self.make(FailureKind.OVERLOADED, "broke off with an error", TRY_AGAIN, said, 0)
        wait = 0 if status > 500 else None
        return self.make(FailureKind.CUT_STREAM, "broke off with an error", TRY_AGAIN, said, wait)

    def stopped_early(self, reason: str) -> ProviderError:
        wait = 0 if reason == "insufficient_system_resource" else None
        return self.make(
            FailureKind.CUT_STREAM, "stopped before its answer was finished", TRY_AGAIN, reason, wait
        )

    def unreachable(self, error: BaseException) -> ProviderError:
        # The host alone, because a URL can hold a password.
        host = urlsplit(api_url(self.endpoint)).netloc.rpartition("@")[2]
        cause = f"could not be reached at {host}" if host else "could not be reached"
        if any("CERTIFICATE_VERIFY_FAILED" in str(link) for link in causes_of(error)):
            cause += ", because its certificate is not trusted"
        return self.make(
            FailureKind.UNREACHABLE, cause, "Check that the server is running and its URL is right."
        )

    def silent(self, seconds: float) -> ProviderError:
        return self.make(FailureKind.TIMEOUT, f"sent nothing for {seconds:g} seconds", TRY_AGAIN)

    def stalled(self, seconds: float) -> ProviderError:
        cause = f"kept the call open for {in_words(seconds)} without answering"
        return self.make(FailureKind.TIMEOUT, cause, TRY_AGAIN)

    def cut(self) -> ProviderError:
        cause = "hung up before its answer was finished"
        return self.make(FailureKind.CUT_STREAM, cause, TRY_AGAIN, retry_after=0)

    def broken_event(self) -> ProviderError:
        return self.make(
            FailureKind.BAD_RESPONSE, "sent a piece of its answer that cannot be read", TRY_AGAIN
        )

    def oversized_event(self, most_bytes: int) -> ProviderError:
        cause = f"sent a piece of its answer, perhaps a picture, over the limit of {most_bytes >> 20} MB"
        return self.make(FailureKind.BAD_RESPONSE, cause, "Ask for something smaller.")

    def bad_tool_call(self, reason: str) -> ProviderError:
        cause = "gave up on a tool call that the model got wrong"
        return self.make(FailureKind.BAD_RESPONSE, cause, TRY_AGAIN, reason)

    def not_an_api(self) -> ProviderError:
        cause = "answered with something that is not from a model API, such as a login page"
        return self.make(FailureKind.BAD_RESPONSE, cause, CHECK_URL)

    def misconfigured(self, cause: str) -> ProviderError:
        return self.make(FailureKind.REFUSED, cause, "An admin can correct this in Settings.")

    def make(
        self, kind: FailureKind, cause: str, advice: str, said: str = "", retry_after: float | None = None
    ) -> ProviderError:
        quotation = f": “{self.quotable(said)}”" if said.strip() else ""
        message = f"The connection “{self.endpoint.name}” {cause}{quotation}. {advice}"
        return ProviderError(kind, message, retry_after)

    def quotable(self, said: str) -> str:
        # Scrub before shortening, which could leave half of a key.
        if key := self.endpoint.api_key.strip():
            # A short key is a dummy such as "x", and must not be cut out of ordinary words.
            said = re.sub(re.escape(key) if len(key) >= 8 else rf"\b{re.escape(key)}\b", "[key]", said)
        return brief(said)

    def _too_long(self, said: str) -> ProviderError:
        advice = "Fork from an earlier turn, or choose a model with a larger context window."
        return self.make(
            FailureKind.CONTEXT_TOO_LONG, "found this branch too long for the model", advice, said
        )


def _is_too_long(said: str, body: str) -> bool:
    is_stated = _TOO_LONG.search(said) or '"context_length_exceeded"' in body
    return bool(is_stated and not _OUTPUT_LIMIT_TOO_HIGH.search(said))


def _next_step(status: int, said: str) -> str:
    """Empty where the refusal does not point to one."""
    if status == 413:
        return "Send fewer or smaller files, fork from an earlier turn"
    if status == 403:
        is_moderated = "moderation" in said.lower()
        return "Change the message" if is_moderated else "Ask an admin to check what the account may use"
    if _OUTPUT_LIMIT.search(said):
        return "Change or clear the conversation's output limit"
    return next((step for words, step in _UNSUPPORTED if words.search(said)), "")


def check_endpoint(endpoint: Endpoint) -> None:
    """HTTP libraries report these mistakes obscurely, and quote the key when they do."""
    if not re.fullmatch(r"[ -~]*", endpoint.api_key.strip()):
        cause = "has an API key with a line break or a non-ASCII character in it"
        raise Failures(endpoint).make(FailureKind.BAD_KEY, cause, "An admin can enter the key again.")
    url = api_url(endpoint)
    if not _is_web_address(url) and (url or endpoint.kind != "litellm"):
        raise Failures(endpoint).misconfigured("needs a valid URL that starts with http:// or https://")


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
