"""Accounts, API tokens and the link that makes the first admin."""

import secrets

from django.contrib.auth.models import Group, Permission
from django.core.exceptions import ValidationError
from django.db import transaction

from conversations.actions import audit, limits
from conversations.core.errors import Invalid, NotFound
from conversations.models import ApiToken, SiteSettings, User
from conversations.models.accounts import TOKEN_NAME_LENGTH
from conversations.queries.access import REVIEW_PERMISSION, digest_of, own_token

REVIEWER_GROUP = "Reviewer"


@transaction.atomic
def create_user(name: str, password: str | None, *, admin: bool = False) -> User:
    """With no password, the account works through API tokens only."""
    # Signing in ignores case, so names must differ by more than that.
    if User.objects.filter(username__iexact=name).exists():
        raise Invalid(f"There is already a user named {name}.")
    user = User(username=name, is_staff=admin, is_superuser=admin)
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as error:
        raise Invalid(" ".join(error.messages)) from None
    user.save()
    if admin:
        user.groups.add(_reviewer_group())
        audit.record_on_account("the server", audit.Action.GRANTED_REVIEW, user)
        SiteSettings.objects.update(first_admin_link_digest="")
    return user


def create_api_token(user: User, name: str = "Command line") -> str:
    """Only its hash is stored, so this is the one chance to show it."""
    name = limits.checked_name(name, "token's name", TOKEN_NAME_LENGTH)
    token = f"coppice_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=digest_of(token), ending=token[-4:])
    return token


def revoke_api_token(user: User, token_id: int) -> None:
    own_token(user, token_id).delete()


@transaction.atomic
def issue_first_admin_token() -> str | None:
    """Replaces any earlier one. There is none once an admin exists."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    token = secrets.token_urlsafe(24)
    SiteSettings.objects.update_or_create(pk=1, defaults={"first_admin_link_digest": digest_of(token)})
    return token


def check_first_admin_token(token: str) -> None:
    issued = SiteSettings.objects.filter(first_admin_link_digest=digest_of(token))
    if not issued.exists() or User.objects.filter(is_superuser=True).exists():
        raise NotFound("This link has been used, or the server has since printed a newer one.")


@transaction.atomic
def create_first_admin(token: str, name: str, password: str) -> User:
    SiteSettings.objects.select_for_update().first()
    check_first_admin_token(token)
    return create_user(name, password, admin=True)


def _reviewer_group() -> Group:
    group, created = Group.objects.get_or_create(name=REVIEWER_GROUP)
    if created:
        group.permissions.add(Permission.objects.get(codename=REVIEW_PERMISSION))
    return group
