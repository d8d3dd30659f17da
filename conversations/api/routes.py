"""The HTTP API, and the one shape of its errors."""

from typing import Any

from csp.decorators import csp_update
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError

from conversations.api import (
    branches,
    catalogue,
    comparison,
    context,
    conversations,
    exports,
    feedback,
    files,
    replays,
    search,
    shares,
    threads,
    trash,
    turns,
)
from conversations.api.auth import TokenAuth
from conversations.api.docs import LocalDocs
from conversations.core.errors import CoppiceError

api = NinjaAPI(
    title="Coppice",
    version="1",
    description="To try a route, make a token in [Settings](/settings/#tokens) and give it to Authorize.",
    urls_namespace="api",
    auth=TokenAuth(),
    docs=LocalDocs(),
    # Swagger UI's stylesheet draws some icons from data: addresses.
    docs_decorator=csp_update({"img-src": ["'self'", "data:"]}),
)
# The interactive docs list them in this order.
for module in (
    *(conversations, turns, branches, comparison, replays, trash, context),
    *(files, search, catalogue, threads, exports, shares, feedback),
):
    api.add_router("", module.router)


def _error(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    return api.create_response(request, {"detail": detail}, status=status)


@api.exception_handler(CoppiceError)
def refuse(request: HttpRequest, error: Any) -> HttpResponse:
    return _error(request, error.http_status, str(error))


@api.exception_handler(ValidationError)
def refuse_input(request: HttpRequest, error: Any) -> HttpResponse:
    # An id that is not even well formed names nothing.
    if any(problem["loc"][0] == "path" for problem in error.errors):
        return _error(request, 404, "There is nothing with that id.")
    problems = (
        f"{'.'.join(map(str, problem['loc'][2:] or problem['loc'][-1:]))}: {problem['msg']}"
        for problem in error.errors
    )
    return _error(request, 422, "; ".join(problems))


@api.exception_handler(AuthenticationError)
def ask_for_token(request: HttpRequest, error: Any) -> HttpResponse:
    response = _error(request, 401, "Send a valid token in the header “Authorization: Bearer TOKEN”.")
    response["WWW-Authenticate"] = "Bearer"
    return response
