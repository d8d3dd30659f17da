"""Finds conversations to review, and exports a selection."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import IO, Any

from django.contrib import admin, messages
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import URLPattern, reverse
from django.utils.html import format_html
from django.utils.http import urlencode

from conversations.actions import indexing
from conversations.actions.review import audit
from conversations.actions.review.logged_searches import record_search
from conversations.admin import reading
from conversations.admin.base import ListOnlyAdmin, user_of
from conversations.admin.filters import FILTERS, RatingFilter
from conversations.core.errors import Busy
from conversations.core.scrubbing import SHORTEST_PHRASE
from conversations.core.text import counted
from conversations.core.vocabulary import Rating
from conversations.http.downloads import download_of
from conversations.http.guards import refusal
from conversations.models import Conversation, Flag, Turn
from conversations.presenters import review_exports
from conversations.presenters.branch_map import words_in
from conversations.presenters.review_pairs import Pairs
from conversations.queries.review import may_review, reviewable_conversations, reviewable_people
from conversations.search.index import holds_words
from conversations.search.unindexed import conversations_holding, counts_outside_conversations

_PARAMETERS = [str(each.parameter_name) for each in FILTERS]


class ConversationAdmin(ListOnlyAdmin[Conversation]):
    list_select_related = ("owner",)
    list_filter = FILTERS
    own_fields = _PARAMETERS
    """Those that the search form need not carry hidden."""
    change_list_template = "review/conversations.html"
    list_per_page = 50
    ordering = ("-active_at",)
    search_fields = ("title",)
    search_help_text = "Finds words on any branch, in files and tool calls too. Every search is logged."
    actions = ("export_jsonl", "export_csv", "export_pairs")

    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), *reading.urls(self.admin_site)]

    def has_view_permission(self, request: HttpRequest, obj: Conversation | None = None) -> bool:
        return may_review(request.user)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django would allow any column, which would be a search that the log does not show."""
        return lookup in _PARAMETERS

    def get_queryset(self, request: HttpRequest) -> QuerySet[Conversation]:
        flags = Flag.objects.filter(conversation=OuterRef("pk")).exclude(status=Flag.Status.RESOLVED)
        counts = flags.order_by().values("conversation").annotate(count=Count("pk")).values("count")
        return reviewable_conversations(user_of(request)).annotate(flag_count=Subquery(counts))

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Conversation], search_term: str
    ) -> tuple[QuerySet[Conversation], bool]:
        if not (words := words_in(request)):
            return queryset, False
        indexing.catch_up()
        found = Q(holds_words(words), conversations_holding(words), _connector=Q.OR)
        return queryset.filter(found), False

    def get_list_display(self, request: HttpRequest) -> Any:
        carried = {"q": words_in(request), "listed": request.GET.urlencode()}
        query = urlencode({name: value for name, value in carried.items() if value})

        @admin.display(description="title", ordering="title")
        def link(conversation: Conversation) -> str:
            url = reverse("admin:review", args=[conversation.id]) + (query and f"?{query}")
            state = " (in the trash)" if conversation.trashed_at else ""
            return format_html('<a href="{}" dir="auto">{}</a>{}', url, conversation, state)

        return (link, "owner", "turn_count", "branch_count", "open_flags", "active_at")

    def open_flags(self, conversation: Any) -> object:
        return conversation.flag_count or ""

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        context: dict[str, object] = {"title": "Conversations"}
        if self.has_view_permission(request):
            words = words_in(request)
            filters = urlencode({name: request.GET[name] for name in _PARAMETERS if request.GET.get(name)})
            detail = f"Conversations {filters}".strip()
            context["is_filtered"] = bool(filters)
            if words:
                record_search(user_of(request), words, detail=detail)
                outside = counts_outside_conversations(words, reviewable_people(user_of(request)))
                context |= {
                    "searched": words if len(words.strip('"')) >= SHORTEST_PHRASE else "",
                    "outside": ", ".join(counted(count, label) for label, count in outside),
                }
            else:
                audit.record(user_of(request), audit.Action.LISTED, detail=detail)
        try:
            return super().changelist_view(request, context)
        except Busy as busy:
            return refusal(request, busy.http_status, str(busy))

    @admin.action(description="Export every turn as JSONL")
    def export_jsonl(self, request: HttpRequest, chosen: QuerySet[Conversation]) -> HttpResponseBase:
        return _export(request, chosen, "turns.jsonl", review_exports.write_jsonl)

    @admin.action(description="Export every turn as CSV")
    def export_csv(self, request: HttpRequest, chosen: QuerySet[Conversation]) -> HttpResponseBase:
        return _export(request, chosen, "turns.csv", review_exports.write_csv)

    @admin.action(description="Export chosen and rejected pairs")
    def export_pairs(self, request: HttpRequest, chosen: QuerySet[Conversation]) -> HttpResponseBase | None:
        for rating in Rating:
            chosen = chosen.filter(
                pk__in=Turn.objects.filter(RatingFilter.condition(rating)).values("conversation")
            )
        pairs = Pairs(_exportable(chosen))
        found = iter(pairs)
        if (first := next(found, None)) is None:
            none = "None of those has a reply rated good beside one rated bad."
            messages.warning(request, f"Nothing was exported. {pairs.why_left_out or none}")
            return None
        download = download_of("pairs.jsonl", partial(review_exports.write_lines, chain([first], found)))
        audit.record_export(user_of(request), pairs.sources, "pairs.jsonl")
        if count := pairs.left_out.total():
            # A download leaves the page as it is, so only its name can say so at once.
            download["Content-Disposition"] = f'attachment; filename="pairs-{count}-left-out.jsonl"'
            messages.warning(request, pairs.why_left_out)
        return download


def _export(
    request: HttpRequest,
    chosen: QuerySet[Conversation],
    name: str,
    write: Callable[[Iterable[Conversation], IO[bytes]], None],
) -> HttpResponseBase:
    conversations = _exportable(chosen)
    audit.record_export(user_of(request), conversations, name)
    return download_of(name, partial(write, conversations))


def _exportable(chosen: QuerySet[Conversation]) -> list[Conversation]:
    conversations = list(chosen.select_related("owner").order_by("created_at"))
    if any(conversation.redactions_under_way for conversation in conversations):
        raise Busy("One of those is being redacted. Try again in a minute.")
    return conversations
