"""Whom a failed sign-in counts against."""

import hashlib
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest

from conversations.core.text import is_storable
from conversations.models import User

_FORWARDING_HEADERS = ("X-Forwarded-For", "X-Real-IP", "Forwarded")


def account_key(name: str) -> str:
    """It changes with the password, so a reset ends a lock, in every process."""
    accounts = User.objects.filter(username__iexact=name) if is_storable(name) else User.objects.none()
    return f"{name.lower()} {accounts.values_list('password', flat=True).first()}"


def may_be_a_proxy(address: str) -> bool:
    """Everyone behind a proxy that Coppice was not told of has its address."""
    if settings.ALLAUTH_TRUSTED_PROXY_COUNT:
        return False
    # Coppice does not speak TLS itself.
    return settings.PUBLIC_URL.startswith("https:") or not ip_address(address).is_global


def sender_behind_proxy(request: HttpRequest) -> str:
    """A sender can vary this, so the limit on each account is the one that always holds."""
    forwarded = next(filter(None, map(request.headers.get, _FORWARDING_HEADERS)), "")
    sender = forwarded or request.POST.get("login", "").strip().lower()
    return hashlib.sha256(sender.encode(errors="replace")).hexdigest()
