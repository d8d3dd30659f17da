from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.text import Truncator

from conversations.actions.review import audit
from conversations.admin.base import ListOnlyAdmin, user_of
from conversations.admin.reading import url_of_flag
from conversations.models import Flag
from conversations.queries.review import may_review, reviewable_flags


class StatusFilter(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(status.value, str(status.label)) for status in Flag.Status]

    def choices(self, changelist: Any) -> Any:
        unresolved, *others = super().choices(changelist)
        return [unresolved | {"display": "Not resolved"}, *others]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Flag]) -> QuerySet[Flag]:
        return (
            queryset.filter(status=self.value())
            if self.value()
            else queryset.exclude(status=Flag.Status.RESOLVED)
        )


class QueueAdmin(ListOnlyAdmin[Flag]):
    list_display = ("link", "source", "user", "status", "created_at")
    list_select_related = ("conversation__owner",)
    list_filter = (StatusFilter, "source")
    actions = None

    def has_view_permission(self, request: HttpRequest, obj: Flag | None = None) -> bool:
        return may_review(request.user)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup in ("status", "source__exact")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Flag]:
        return reviewable_flags(user_of(request))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if self.has_view_permission(request):
            audit.record(user_of(request), audit.Action.LISTED, detail="The review queue")
        return super().changelist_view(request, {"title": "Review queue"})

    @admin.display(description="reason")
    def link(self, flag: Flag) -> str:
        return format_html(
            '<a href="{}" dir="auto">{}</a>', url_of_flag(flag), Truncator(flag.reason).chars(100)
        )

    def user(self, flag: Flag) -> str:
        return flag.conversation.owner.username
