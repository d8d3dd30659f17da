"""Trades a provider's code for an identity."""

from typing import Any
from urllib.parse import quote_plus

from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.http import HttpRequest

from conversations.actions.accounts.identities import identify

_BASIC, _POST = "client_secret_basic", "client_secret_post"


class Exchange(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    # allauth prefers the body, even where the metadata is silent and so means Basic.
    basic_auth = False

    def get_access_token_data(self, request: HttpRequest, app: Any, client: Any, **pkce: Any) -> Any:
        methods = self.openid_config.get("token_endpoint_auth_methods_supported") or [_BASIC]
        if app.secret and (_BASIC in methods or _POST not in methods):
            basic = self.get_client(request, app)
            basic.basic_auth = True
            # RFC 6749, section 2.3.1.
            basic.consumer_key, basic.consumer_secret = quote_plus(app.client_id), quote_plus(app.secret)
            try:
                return super().get_access_token_data(request, app, basic, **pkce)
            except OAuth2Error:
                # A provider that offers both may hold each client to the one that it was registered with.
                if _POST not in methods:
                    raise
        return super().get_access_token_data(request, app, client, **pkce)

    def complete_login(self, request: HttpRequest, app: Any, token: Any, **kwargs: Any) -> Any:
        login = super().complete_login(request, app, token, **kwargs)
        account, issuer = login.account, self.openid_config.get("issuer")
        if not issuer:
            raise OAuth2Error("The provider's metadata names no issuer.")
        if str(account.extra_data.get("id_token", {}).get("sub", account.uid)) != account.uid:
            raise OAuth2Error("The ID token and the user's details are about different people.")
        identify(account, issuer)
        return login
