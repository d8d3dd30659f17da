import re
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html

from conversations.admin.base import ListOnlyAdmin
from conversations.models import AuditEntry
from conversations.queries.review import may_review


class AuditAdmin(ListOnlyAdmin[AuditEntry]):
    list_display = (
        "created_at",
        "actor_name",
        "actor_id",
        "action",
        "subject_name",
        "conversation",
        "detail",
    )
    list_filter = ("action", "created_at")
    search_fields = ("=actor_name", "=subject_name")
    search_help_text = "A person’s name, an account’s or a conversation’s id, or “Flag 12”. Times are in UTC."
    actions = None

    def has_view_permission(self, request: HttpRequest, obj: AuditEntry | None = None) -> bool:
        return may_review(request.user) or super().has_view_permission(request)

    def get_list_display(self, request: HttpRequest) -> Any:
        """What a reviewer searched for is often a conversation's own words."""
        return (*self.list_display, "words") if may_review(request.user) else self.list_display

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[AuditEntry], search_term: str
    ) -> tuple[QuerySet[AuditEntry], bool]:
        named, _ = super().get_search_results(request, queryset, search_term)
        return named | queryset.filter(_with_id(search_term.strip().lower())), False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup.partition("__")[0] in self.list_filter

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Audit log"})

    def conversation(self, entry: AuditEntry) -> str:
        """Its id and not its title, which whoever reads the log may have no right to."""
        key = entry.conversation_id
        return format_html('<a href="?q={0}" title="{0}">{1}</a>', key, key.hex[:8]) if key else ""


def _with_id(typed: str) -> Q:
    """Each id as the log shows it. A conversation's may be cut short."""
    found = Q(pk__in=[])
    if re.fullmatch(r"[0-9]{1,18}", typed):
        found |= Q(actor_id=typed)
    if re.fullmatch(r"flag [0-9]+", typed):
        found |= Q(detail__iexact=typed)
    if re.fullmatch(r"[0-9a-f]{8,32}", start := typed.replace("-", "")):
        found |= Q(conversation_id__range=[UUID(start.ljust(32, digit)) for digit in "0f"])
    return found
