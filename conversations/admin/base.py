from typing import Any, TypeVar, cast

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest
from django.urls import URLPattern

from conversations.models import User

Row = TypeVar("Row", bound=Model)


def user_of(request: HttpRequest) -> User:
    """The admin site has already turned visitors away."""
    return cast(User, request.user)


class ListOnlyAdmin(admin.ModelAdmin[Row]):
    """It has no page for one row, so there is none to forget to guard or to log."""

    list_display_links = None
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def get_urls(self) -> list[URLPattern]:
        return [url for url in super().get_urls() if str(url.name).endswith("_changelist")]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)
