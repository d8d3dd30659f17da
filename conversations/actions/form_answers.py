"""Keeps a form's answer, under a secret that only the form's sender has.

A form is claimed in one short write and its answer kept in another, so what it does is in neither.
"""

from base64 import urlsafe_b64encode
from datetime import timedelta
from time import monotonic, sleep

from cryptography.fernet import Fernet
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from conversations.core.errors import Busy
from conversations.models import FormAnswer

KEPT_FOR = timedelta(days=1)
ABANDONED_AFTER = timedelta(minutes=1)
WAIT_SECONDS = 30
_POLL_SECONDS = 0.05


def claim(secret: bytes) -> bytes | None:
    """The answer that this form got before. None means that the caller must now `keep` or `release`."""
    row, now = _row(secret), timezone.now()
    # Only on arrival, so that a double click never takes over from a slow first.
    abandoned = row.filter(sealed="", created_at__lt=now - ABANDONED_AFTER)
    if abandoned.exists() and abandoned.update(created_at=now):
        return None
    deadline = monotonic() + WAIT_SECONDS
    while monotonic() < deadline:
        sealed = row.values_list("sealed", flat=True).first()
        if sealed:
            return _cipher(secret).decrypt(sealed)
        if sealed is None and _add(secret):
            return None
        sleep(_POLL_SECONDS)
    raise Busy("This was sent before, and is still being carried out. Look again in a minute.")


def keep(secret: bytes, answer: bytes) -> None:
    _row(secret).update(sealed=_cipher(secret).encrypt(answer).decode())


def release(secret: bytes) -> None:
    _row(secret).delete()


def forget_old_answers() -> None:
    FormAnswer.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def _add(secret: bytes) -> bool:
    try:
        with transaction.atomic():
            FormAnswer.objects.create(key=_derived("key", secret).hex())
    except IntegrityError:
        return False
    return True


def _row(secret: bytes) -> QuerySet[FormAnswer]:
    return FormAnswer.objects.filter(key=_derived("key", secret).hex())


def _cipher(secret: bytes) -> Fernet:
    return Fernet(urlsafe_b64encode(_derived("seal", secret)))


def _derived(purpose: str, secret: bytes) -> bytes:
    return salted_hmac(f"coppice.form-{purpose}", secret, algorithm="sha256").digest()
