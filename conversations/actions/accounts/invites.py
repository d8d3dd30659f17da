"""Links that each make one account."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.actions.accounts.users import create_user
from conversations.actions.review import audit
from conversations.models import Invite, User
from conversations.queries.access import digest_of, found, is_reviewer

VALID_FOR = timedelta(days=7)
_GONE = "This invitation has been used, has expired or was withdrawn. Ask an admin for another."


def issue(admin: User, invite: Invite) -> str:
    """Only its hash is stored, so this is the one chance to show it."""
    token = secrets.token_urlsafe(24)
    invite.digest, invite.created_by_name = digest_of(token), admin.username
    invite.expires_at = timezone.now() + VALID_FOR
    invite.save()
    return token


def usable(token: str) -> QuerySet[Invite]:
    return Invite.objects.filter(digest=digest_of(token), used_at=None, expires_at__gt=timezone.now())


def check(token: str) -> None:
    found(usable(token).first(), _GONE)


@transaction.atomic
def sign_up(token: str, name: str, password: str) -> User:
    user = create_user(name, password)
    use(token, user)
    return user


def use(token: str, user: User) -> None:
    """Call it in the transaction that makes the account."""
    invite = found(usable(token).select_for_update().first(), _GONE)
    invite.used_at = timezone.now()
    invite.save()
    if invite.group:
        user.groups.add(invite.group)
        if is_reviewer(user):
            audit.record_on_account(invite.created_by_name, audit.Action.GRANTED_REVIEW, user)
