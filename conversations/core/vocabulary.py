"""A turn's roles and statuses."""

from enum import StrEnum


class Role(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    NOTE = "note"


class Status(StrEnum):
    STREAMING = "streaming"
    WAITING = "waiting"
    COMPLETE = "complete"
    STOPPED = "stopped"
    FAILED = "failed"
    BLOCKED = "blocked"


class Approval(StrEnum):
    APPROVED = "approved"
    DENIED = "denied"
    QUEUED = "queued"
    """It is trusted, but must follow a call that waits for a decision."""
    STARTED = "started"
    """It writes, and has been handed to its tool."""


CYCLE_LIMIT = "cycle_limit"
"""The finish reason of a reply that still wanted tools after its last allowed call."""
BROKE_OFF = "broke_off"
"""The finish reason of the kept copy of a reply that failed or was blocked."""
CUT, CUT_IN_WORD = "cut", "cut_in_word"
CUT_BY_A_PERSON = (CUT, CUT_IN_WORD)
"""The finish reasons of the start that Continue from here keeps."""
KEPT = (BROKE_OFF, *CUT_BY_A_PERSON)
"""No model gave these."""
CUT_SHORT = ("length", CYCLE_LIMIT, *KEPT)

UNFINISHED = (Status.STREAMING, Status.WAITING)
SENT_TO_MODELS = (Status.COMPLETE, Status.STOPPED)
NEVER_SENT = (Status.FAILED, Status.BLOCKED)


class Rating(StrEnum):
    GOOD = "good"
    BAD = "bad"


class Redaction(StrEnum):
    """How much of a turn a reviewer removed."""

    WHOLE = "whole"
    WORDS = "words"


def names_a_connection(model: str) -> bool:
    """False of a model that answered in another app, which is only a label."""
    return "/" in model
