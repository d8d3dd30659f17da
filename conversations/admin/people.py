"""Accounts, groups and invitations. A change in who can sign in or review is logged."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html

from conversations import notify
from conversations.actions.accounts import invites, users
from conversations.actions.accounts.deactivating import stop_work_of
from conversations.actions.review import audit
from conversations.admin.base import user_of
from conversations.admin.user_form import PasswordForm, UserForm
from conversations.forms.changed_fields import ChangedFieldsModelForm
from conversations.models import Invite, User
from conversations.queries.access import leaving_user_ids, reviewers


@contextmanager
def _logging_reviewers(request: HttpRequest) -> Iterator[None]:
    before = set(reviewers())
    yield
    after = set(reviewers())
    for user in before ^ after:
        action = audit.Action.GRANTED_REVIEW if user in after else audit.Action.REVOKED_REVIEW
        audit.record_on_account(user_of(request), action, user)


@contextmanager
def _one_at_a_time(request: HttpRequest) -> Iterator[None]:
    """So that a form is checked against the accounts as they are when it is saved."""
    if request.method != "POST":
        yield
        return
    with transaction.atomic():
        users.lock_accounts()
        yield


class UserAdmin(auth_admin.UserAdmin[User]):
    list_display = ("username", "is_active", "is_staff", "last_login")
    show_facets = admin.ShowFacets.NEVER
    form = UserForm
    change_password_form = PasswordForm
    readonly_fields = ("last_login", "date_joined")
    fieldsets = (
        (None, {"fields": ("username", "password", "seen")}),
        ("API tokens", {"fields": ("revoke_tokens",)}),
        *(auth_admin.UserAdmin.fieldsets or ())[1:],
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).exclude(pk__in=leaving_user_ids())

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Users"})

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        # The confirmation page would list the user's conversations to someone who may not review them.
        return False

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Filtering people by their conversations would be a way to read those."""
        return lookup.partition("__")[0] in self.list_filter and super().lookup_allowed(
            lookup, value, request
        )

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with _one_at_a_time(request):
            return super().changeform_view(request, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if not change:
            obj.save()
            return
        obj.save(update_fields=set(form.changed_data) - {"groups", "user_permissions"})
        users.revoke_tokens_of(obj, form.cleaned_data["revoke_tokens"], user_of(request))
        if "is_active" in form.changed_data:
            action = audit.Action.REACTIVATED if obj.is_active else audit.Action.DEACTIVATED
            audit.record_on_account(user_of(request), action, obj)
            if not obj.is_active:
                stop_work_of(obj)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        with _logging_reviewers(request):
            super().save_related(request, form, formsets, change)
        notify.access_changed(form.instance.pk)

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:  # noqa: A002
        with _one_at_a_time(request):
            before = self.get_object(request, id)
            response = super().user_change_password(request, id, form_url)
            user = self.get_object(request, id)
            if before and user and user.password != before.password:
                audit.record_on_account(user_of(request), audit.Action.RESET_PASSWORD, user)
                notify.access_changed(user.pk)
                if user.api_tokens.exists():
                    messages.warning(request, "Their API tokens still work. You can revoke them below.")
        return response


class GroupAdmin(auth_admin.GroupAdmin):
    form = ChangedFieldsModelForm
    fields = ("name", "permissions", "seen")

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        with _logging_reviewers(request):
            super().save_related(request, form, formsets, change)

    def delete_model(self, request: HttpRequest, obj: Group) -> None:
        self.delete_queryset(request, Group.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Group]) -> None:
        with _logging_reviewers(request):
            queryset.delete()


class InviteAdmin(admin.ModelAdmin[Invite]):
    list_display = ("__str__", "note", "group", "created_by_name", "expires_at", "used_at")

    def has_change_permission(self, request: HttpRequest, obj: Invite | None = None) -> bool:
        return False

    def get_exclude(self, request: HttpRequest, obj: Invite | None = None) -> list[str]:
        """A group can carry permissions, so choosing one takes the right to change people."""
        return [] if request.user.has_perm("conversations.change_user") else ["group"]

    def save_model(self, request: HttpRequest, obj: Invite, form: Any, change: bool) -> None:
        path = reverse("invite", args=[invites.issue(user_of(request), obj)])
        link = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
        advice = f"It makes one account within {invites.VALID_FOR.days} days, and is not shown again"
        messages.warning(
            request, format_html('Send this link. {}: <code id="invite">{}</code>', advice, link)
        )
