"""The session for the OpenID Connect provider."""

import os
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests

from conversations.outside.cookies import NO_COOKIES
from conversations.outside.proxy import proxy_for


def session(seconds: float) -> requests.Session:
    return _Session(seconds)


class _Session(requests.Session):
    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._seconds = seconds
        # Or a login in ~/.netrc would replace the request's own.
        self.trust_env = False
        self.verify = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE") or True
        self.cookies.set_policy(NO_COOKIES)

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        proxy = proxy_for(request.url or "")
        options["proxies"] = {"all": proxy} if proxy else {}
        options["timeout"] = options.get("timeout") or self._seconds
        return super().send(request, **options)

    def get_redirect_target(self, resp: requests.Response) -> str | None:
        """Another origin would be sent the body again, with the client's secret and the person's code."""
        target = super().get_redirect_target(resp)
        if target and urlsplit(urljoin(resp.url, target))[:2] != urlsplit(resp.url)[:2]:
            raise requests.TooManyRedirects("The provider redirects to another origin.", response=resp)
        return target
