"""Who someone is at an OpenID Connect provider: its issuer, and its subject for them."""

import hashlib
import json

from allauth.socialaccount.models import SocialAccount
from django.conf import settings

from conversations.models.accounts import LINKED_AT, is_issuers_address


def identify(account: SocialAccount, issuer: str) -> None:
    """Gives an unsaved link the id to look it up by, in place of its bare subject."""
    subject, account.uid = account.uid, _id_of(issuer, account.uid)
    account.extra_data[LINKED_AT] = settings.OIDC_URL
    links = SocialAccount.objects.filter(provider=account.provider)
    older = links.filter(uid=subject).first()
    if older and _was_made_by(older, issuer) and not links.filter(uid=account.uid).exists():
        links.filter(pk=older.pk).update(uid=account.uid)


def _id_of(issuer: str, subject: str) -> str:
    # Metadata can name any issuer. One that is served from elsewhere counts only at that address.
    vouched_by = "" if is_issuers_address(issuer) else settings.OIDC_URL
    return hashlib.sha256(json.dumps([issuer, vouched_by, subject]).encode()).hexdigest()


def _was_made_by(link: SocialAccount, issuer: str) -> bool:
    """The first release stored the bare subject. Beside it is the last ID token, which names its issuer."""
    data = link.extra_data
    token = data.get("id_token", {})
    # Or a subject that is spelt like another person's id would be given their link.
    if str((data.get("userinfo") or token).get("sub")) != link.uid:
        return False
    if token.get("iss", issuer) != issuer:
        return False
    return data.get(LINKED_AT) == settings.OIDC_URL or ("iss" in token and is_issuers_address(issuer))
