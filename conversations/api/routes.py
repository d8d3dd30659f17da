"""The HTTP API, and the one shape of its errors."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja.errors import AuthenticationError, HttpError, ValidationError

from conversations.api import (
    branches,
    catalogue,
    comparison,
    context,
    conversations,
    dictation,
    experiments,
    exports,
    feedback,
    files,
    housekeeping,
    replays,
    search,
    shares,
    threads,
    trash,
    turns,
    writing,
)
from conversations.api.auth import TokenAuth
from conversations.api.docs import LocalDocs
from conversations.api.reading import BoundedParser, DeclaringApi, reading_in_a_thread
from conversations.core.errors import CoppiceError
from conversations.core.text import brief
from conversations.forms.bounds import cause_of
from conversations.http.guards import NO_TOKEN
from conversations.http.request_text import FORM_ERRORS, in_words

_MOST_PROBLEMS = 5

api = DeclaringApi(
    title="Coppice",
    version="1",
    description="To try a route, give Authorize a token from [Settings](../../settings/tokens/).",
    urls_namespace="api",
    auth=TokenAuth(),
    parser=BoundedParser(),
    docs=LocalDocs(),
)
api.add_decorator(reading_in_a_thread, mode="view")
# The interactive docs list them in this order.
for module in (
    *(conversations, housekeeping, turns, branches, comparison, replays, experiments, trash, context),
    *(files, dictation, search, catalogue, writing, threads, exports, shares, feedback),
):
    api.add_router("", module.router)


def _error(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    return api.create_response(request, {"detail": brief(detail)}, status=status)


@api.exception_handler(CoppiceError)
def refuse(request: HttpRequest, error: Any) -> HttpResponse:
    return _error(request, error.http_status, str(error))


@api.exception_handler(HttpError)
def refuse_body(request: HttpRequest, error: Any) -> HttpResponse:
    # Ninja wraps whatever the parser raises.
    if isinstance(error.__cause__, CoppiceError):
        return refuse(request, error.__cause__)
    return _error(request, error.status_code, str(error))


def refuse_form(request: HttpRequest, error: Any) -> HttpResponse:
    return refuse(request, in_words(error))


for form_error in FORM_ERRORS:
    api.add_exception_handler(form_error, refuse_form)


@api.exception_handler(ValidationError)
def refuse_input(request: HttpRequest, error: Any) -> HttpResponse:
    # An id that is not even well formed names nothing.
    if any(problem["loc"][0] == "path" for problem in error.errors):
        return _error(request, 404, "There is nothing with that id.")
    problems = (
        f"{'.'.join(map(str, problem['loc'][2:] or problem['loc'][-1:]))}: {cause_of(problem)}"
        for problem in error.errors[:_MOST_PROBLEMS]
    )
    return _error(request, 422, "; ".join(problems))


@api.exception_handler(AuthenticationError)
def ask_for_token(request: HttpRequest, error: Any) -> HttpResponse:
    response = _error(request, 401, NO_TOKEN)
    response["WWW-Authenticate"] = "Bearer"
    return response
