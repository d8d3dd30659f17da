"""Checks what Django's and allauth's own views would take on trust."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from conversations.core.errors import CoppiceError, TooLarge
from conversations.core.text import brief, is_storable
from conversations.http.guards import refusal
from conversations.http.request_text import check_form, check_query
from conversations.http.routes import route_of

_BAD_ID = re.compile("expected a number but got|is not a valid UUID|too large to convert to SQLite INTEGER")


class AdmittingMiddleware(MiddlewareMixin):
    """It must precede the CSRF check, which reads the form."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], _: object, arguments: Mapping[str, Any]
    ) -> HttpResponse | None:
        if not is_storable(request.path):
            raise Http404
        route = route_of(view)
        most, too_large = route.limit()
        try:
            # `serve` has seen to this already, but Daphne run on its own has not.
            if int(request.META.get("CONTENT_LENGTH") or 0) > most:
                raise TooLarge(too_large)
            check_query(request)
            # The others' forms are read once their senders are known.
            if route.sender == "anyone":
                check_form(request, route.takes)
        except CoppiceError as error:
            if route.sender == "token":
                return JsonResponse({"detail": brief(str(error))}, status=error.http_status)
            return refusal(request, error.http_status, str(error))
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """Django's admin takes lists of ids to the database unchecked."""
        is_admin = request.resolver_match and request.resolver_match.namespace == "admin"
        if (
            is_admin
            and isinstance(error, ValueError | ValidationError | OverflowError)
            and _BAD_ID.search(str(error))
        ):
            return refusal(request, 422, "An id in this request is not valid.")
        return None
