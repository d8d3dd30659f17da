"""The reviewers' filters. Each reads an index, so none grows with the number of turns that do not match."""

from datetime import UTC, date, datetime, time
from typing import Any

from django.contrib.admin import SimpleListFilter
from django.contrib.admin.options import IncorrectLookupParameters
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from conversations.core.vocabulary import Rating, Status
from conversations.models import Conversation, Flag, Turn

Conversations = QuerySet[Conversation]
Choices = list[tuple[str, str]]


class TypedFilter(SimpleListFilter):
    """For values that are too many to list."""

    input_type = "text"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Choices:
        return [("", "")]

    def queryset(self, request: HttpRequest, queryset: Conversations) -> Conversations:
        value = (self.value() or "").strip()
        try:
            return self.narrow(queryset, value) if value else queryset
        except ValueError as error:
            raise IncorrectLookupParameters(error) from None

    def narrow(self, conversations: Conversations, value: str) -> Conversations:
        raise NotImplementedError


class UserFilter(TypedFilter):
    title = parameter_name = "user"

    def narrow(self, conversations: Conversations, value: str) -> Conversations:
        return conversations.filter(owner__username__iexact=value)


class SinceFilter(TypedFilter):
    title, parameter_name, input_type = "active since", "since", "date"

    def narrow(self, conversations: Conversations, value: str) -> Conversations:
        return conversations.filter(active_at__gte=datetime.combine(date.fromisoformat(value), time.min, UTC))


class UntilFilter(TypedFilter):
    title, parameter_name, input_type = "started by", "until", "date"

    def narrow(self, conversations: Conversations, value: str) -> Conversations:
        return conversations.filter(
            created_at__lte=datetime.combine(date.fromisoformat(value), time.max, UTC)
        )


class TurnFilter(SimpleListFilter):
    """Keeps the conversations in which one turn, on any branch, passes every filter of this kind."""

    def queryset(self, request: HttpRequest, queryset: Conversations) -> Conversations:
        given = [
            (kind, value) for kind in _OF_ONE_TURN if (value := request.GET.get(str(kind.parameter_name)))
        ]
        # The first does the work of them all.
        if not given or not isinstance(self, given[0][0]):
            return queryset
        turns = Turn.objects.filter(*(kind.condition(value) for kind, value in given))
        return queryset.filter(pk__in=turns.values("conversation"))

    def has_output(self) -> bool:
        return True

    @staticmethod
    def condition(value: str) -> Q:
        raise NotImplementedError


class ModelFilter(TurnFilter):
    title = parameter_name = "model"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Choices:
        return list(Turn.objects.exclude(model="").order_by("model").values_list("model", "model").distinct())

    @staticmethod
    def condition(value: str) -> Q:
        return ~Q(model="") & Q(model=value)


class RatingFilter(TurnFilter):
    title = parameter_name = "rating"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Choices:
        return [(rating, rating.capitalize()) for rating in Rating]

    @staticmethod
    def condition(value: str) -> Q:
        return ~Q(rating="") & Q(rating=value)


class ReplyFilter(TurnFilter):
    title = parameter_name = "reply"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Choices:
        return [(Status.FAILED, "Failed"), (Status.BLOCKED, "Blocked")]

    @staticmethod
    def condition(value: str) -> Q:
        return ~Q(status=Status.COMPLETE) & Q(status=value)


class FlagFilter(SimpleListFilter):
    title = parameter_name = "flag"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Choices:
        return [("any", "Any"), *((status.value, str(status.label)) for status in Flag.Status)]

    def queryset(self, request: HttpRequest, queryset: Conversations) -> Conversations:
        flags = Flag.objects.all() if self.value() == "any" else Flag.objects.filter(status=self.value())
        return queryset.filter(pk__in=flags.values("conversation")) if self.value() else queryset


_OF_ONE_TURN = (RatingFilter, ReplyFilter, ModelFilter)
FILTERS = (UserFilter, SinceFilter, UntilFilter, FlagFilter, *_OF_ONE_TURN)
