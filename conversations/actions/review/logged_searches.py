"""Keeps secrets out of the audit log, where a reviewer's search for one would stay for good."""

import re
from collections.abc import Sequence

from django.utils.crypto import salted_hmac

from conversations.actions.review import audit
from conversations.core.batches import batches
from conversations.core.scrubbing import SHORTEST_PHRASE, Scrubber
from conversations.models import AuditEntry, Conversation, Fingerprint, User

_SHORTEST_RANDOM_PIECE = 6


def record_search(
    reviewer: User, words: str, conversation: Conversation | None = None, detail: str = ""
) -> None:
    """Without its words, if they hold something that has been redacted."""
    folded = words.casefold()
    lengths = set(Fingerprint.objects.filter(length__lte=len(folded)).values_list("length", flat=True))
    pieces = {
        folded[start : start + length] for length in lengths for start in range(len(folded) - length + 1)
    }
    is_secret = any(
        Fingerprint.objects.filter(pk__in=some).exists() for some in batches(map(_digest, pieces))
    )
    audit.record(
        reviewer, audit.Action.SEARCHED, conversation, detail=detail, words="" if is_secret else words
    )


def forget_searches_for(secrets: Sequence[str], whole_text: str) -> None:
    """A reviewer may have searched for one, or for a telling part of one."""
    scrubber, folded = Scrubber(secrets, whole_text), [secret.casefold() for secret in secrets]
    known, blanked = {*folded, whole_text.casefold()} - {""}, []
    known |= {run for secret in folded for run in re.findall(r"[^\W_]+", secret) if _gives_away(run, secret)}
    for entry_id, searched in AuditEntry.objects.exclude(words="").values_list("pk", "words"):
        pieces = searched.casefold().replace('"', " ").split()
        telling = {piece for piece in pieces for secret in folded if _gives_away(piece, secret)}
        known |= telling
        if telling or scrubber.finds(searched):
            blanked.append(entry_id)
    for some in batches(known):
        prints = (Fingerprint(digest=_digest(each), length=len(each)) for each in some)
        Fingerprint.objects.bulk_create(prints, ignore_conflicts=True)
    for entry_ids in batches(blanked):
        AuditEntry.objects.filter(pk__in=entry_ids).update(words="")


def _gives_away(piece: str, secret: str) -> bool:
    """An ordinary word, such as "postgres" in a database's address, does not."""
    if len(piece) < SHORTEST_PHRASE or piece not in secret:
        return False
    is_random = len(piece) >= _SHORTEST_RANDOM_PIECE and re.search(r"\d.*[a-z]|\d{4}|[a-z]\d{2}", piece)
    return bool(is_random) or 2 * len(piece) >= len(secret)


def _digest(text: str) -> str:
    return salted_hmac("coppice.redacted-words", text, algorithm="sha256").hexdigest()
