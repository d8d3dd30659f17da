"""A form that is sent twice acts once, and gets the same answer."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin
from pydantic import BaseModel, ConfigDict

from conversations.actions import form_answers
from conversations.core.errors import Busy
from conversations.db.connections import OUTAGE
from conversations.http.commands import identity_of_form
from conversations.http.guards import refusal
from conversations.http.routes import route_of
from conversations.serving.middleware import answer_to_outage

_CLAIM, _REPEAT = "coppice.claim", "coppice.repeat"


@dataclass(frozen=True)
class _Claim:
    secret: bytes
    was_signed_in: bool


class _Answer(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    status: int
    headers: dict[str, str]
    cookies: list[str]
    content: bytes
    browsers: list[list[str]]
    """The cookies that its browser had before it and after it. No other browser may be given it."""

    def response(self) -> HttpResponse:
        response = HttpResponse(self.content, status=self.status, headers=self.headers)
        for cookie in self.cookies:
            response.cookies.load(cookie)
        return response


class RepeatsMiddleware(MiddlewareMixin):
    """It precedes sessions and the CSRF check, since a form that signs someone in or out changes both."""

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: object) -> HttpResponse | None:
        route = route_of(view)
        if request.method != "POST" or route.sender == "token" or not route.keeps_answer:
            return None
        secret = identity_of_form(request, most_bytes=route.limit()[0])
        try:
            return _begin(request, secret) if secret else None
        except Busy as busy:
            return refusal(request, busy.http_status, str(busy))
        except (DatabaseError, *OUTAGE) as error:
            # Django passes only a view's own errors to `OutageMiddleware`.
            if answer := answer_to_outage(request, error):
                return answer
            raise

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if _REPEAT in request.META:
            # Afresh: if the request's own session has ended, `response` deletes the session's cookie.
            repeated: _Answer = request.META[_REPEAT]
            return repeated.response()
        if _CLAIM in request.META:
            # What was done stays done, and its answer must still go out.
            with suppress(DatabaseError, *OUTAGE):
                _end(request, request.META[_CLAIM], response)
        return response


def _begin(request: HttpRequest, secret: bytes) -> HttpResponse | None:
    earlier = form_answers.claim(secret)
    if earlier is None:
        request.META[_CLAIM] = _Claim(secret, request.user.is_authenticated)
        return None
    answer = _Answer.model_validate_json(earlier)
    if _browser(request.COOKIES) not in answer.browsers:
        return None
    request.META[_REPEAT] = answer
    return answer.response()


def _end(request: HttpRequest, claim: _Claim, response: HttpResponseBase) -> None:
    """A refusal and a download did nothing, and neither did a visitor who is still one."""
    is_known = claim.was_signed_in or request.user.is_authenticated
    if not (is_known and isinstance(response, HttpResponse) and response.status_code < 400):
        form_answers.release(claim.secret)
        return
    cookies_after = request.COOKIES | {name: cookie.value for name, cookie in response.cookies.items()}
    answer = _Answer(
        status=response.status_code,
        headers=dict(response.headers),
        cookies=[cookie.OutputString() for cookie in response.cookies.values()],
        content=response.content,
        browsers=[_browser(request.COOKIES), _browser(cookies_after)],
    )
    form_answers.keep(claim.secret, answer.model_dump_json().encode())


def _browser(cookies: dict[str, str]) -> list[str]:
    return [cookies.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)]
