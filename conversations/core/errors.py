"""Errors whose messages are written for the person who will read them."""

from enum import StrEnum


class CoppiceError(Exception):
    http_status = 400


class NotFound(CoppiceError):
    """Also raised for what exists but is someone else's."""

    http_status = 404


class Forbidden(CoppiceError):
    http_status = 403


class Invalid(CoppiceError):
    http_status = 422


class Conflict(CoppiceError):
    """The request is sound, but not in the tree's present state."""

    http_status = 409


class Busy(Conflict):
    """A job is in the way, and the same request will do once it has ended."""


class TooLarge(CoppiceError):
    http_status = 413


class TooMany(CoppiceError):
    http_status = 429


class FailureKind(StrEnum):
    BAD_KEY = "bad_key"
    UNKNOWN_MODEL = "unknown_model"
    RATE_LIMIT = "rate_limit"
    OVERLOADED = "overloaded"
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    CUT_STREAM = "cut_stream"
    CONTEXT_TOO_LONG = "context_too_long"
    BAD_RESPONSE = "bad_response"
    REFUSED = "refused"
    INTERRUPTED = "interrupted"
    INTERNAL = "internal"


class ProviderError(CoppiceError):
    """A model call failed. The message never holds a key."""

    http_status = 502

    def __init__(self, kind: FailureKind, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        # Seconds: what the provider asked for, or 0 if it did not say. None where trying again cannot help.
        self.retry_after = retry_after
