"""Outside `admin/`, whose modules need the site to exist when they are imported."""

from functools import wraps
from typing import Any

from django.contrib.admin import AdminSite
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse

from conversations.http.guards import SIGNED_OUT, is_fragment, refusal
from conversations.models import User
from conversations.queries.access import is_reviewer


class CoppiceAdminSite(AdminSite):
    site_header = site_title = "Coppice"
    index_title = "Administration"

    def has_permission(self, request: HttpRequest) -> bool:
        """A reviewer need not be staff."""
        return super().has_permission(request) or (
            isinstance(request.user, User) and is_reviewer(request.user)
        )

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        guarded = super().admin_view(view, cacheable)

        @wraps(guarded)
        def answering_scripts(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            """A script would follow the redirect, and show the sign-in page in its dialog."""
            if is_fragment(request) and not request.user.is_authenticated:
                return refusal(request, 401, SIGNED_OUT)
            return guarded(request, *args, **kwargs)

        return answering_scripts

    def autocomplete_view(self, request: HttpRequest) -> HttpResponse:
        """No form uses it, and it would search conversations without an entry in the audit log."""
        raise PermissionDenied
