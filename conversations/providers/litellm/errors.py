"""LiteLLM's exceptions, read from the causes that they wrap, since their own classes differ by provider."""

import re

import httpx
import litellm.exceptions
import openai

from conversations.core.errors import FailureKind, ProviderError
from conversations.core.events import Finished
from conversations.core.usage import Usage
from conversations.providers.error_text import causes_of, error_message, policy_block
from conversations.providers.failures import TRY_AGAIN, Failures

_UNREACHABLE = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL)
_DECORATION = re.compile(
    r"^(litellm\.\w+: |\w+Error: |\w+Exception( \w+)? ?[-:] )+|\. Handle with `litellm.*", re.S
)


def as_block(error: Exception, failures: Failures) -> Finished | None:
    """How the reply ends, if this error is a safety block."""
    status, body, _ = _http_error(error) or (0, "", None)
    reason = policy_block(status, body)
    if any(isinstance(cause, litellm.exceptions.ContentPolicyViolationError) for cause in causes_of(error)):
        reason = reason or "content_policy_violation"
    return (
        Finished("content_filter", reason, Usage(), failures.quotable(error_message(body)))
        if reason
        else None
    )


def failure_of(
    error: Exception, failures: Failures, silence_seconds: float, was_answered: bool
) -> ProviderError:
    if isinstance(error, ProviderError):
        return error
    causes = list(causes_of(error))

    def caused_by(*classes: type[BaseException]) -> bool:
        return any(isinstance(cause, classes) for cause in causes)

    if http_error := _http_error(error):
        return failures.of_status(*http_error)
    if caused_by(*_UNREACHABLE):
        return failures.unreachable(error)
    if caused_by(TimeoutError, httpx.TimeoutException):
        return failures.silent(silence_seconds)
    if caused_by(httpx.TransportError, StopAsyncIteration):
        return failures.cut()
    said = _words_of(causes[-1])
    if isinstance(error, litellm.exceptions.MidStreamFallbackError):
        return failures.of_error_event(said)
    if was_answered and caused_by(KeyError):
        return failures.broken_event()
    if isinstance(error, openai.OpenAIError):
        return failures.make(FailureKind.REFUSED, "could not take this request", TRY_AGAIN, said)
    return failures.make(FailureKind.INTERNAL, "failed unexpectedly", TRY_AGAIN, said or type(error).__name__)


def _words_of(error: BaseException) -> str:
    body = getattr(error, "body", None)
    if isinstance(body, dict) and isinstance(message := body.get("message"), str):
        return message
    return _DECORATION.sub("", str(getattr(error, "message", error)))


def _http_error(error: Exception) -> tuple[int, str, httpx.Headers] | None:
    """The status, body and headers that the server really sent. LiteLLM's own classes make some up."""
    for cause in causes_of(error):
        if isinstance(cause, httpx.HTTPStatusError):
            try:
                return cause.response.status_code, cause.response.text, cause.response.headers
            except httpx.ResponseNotRead:
                return cause.response.status_code, "", cause.response.headers
    return None
