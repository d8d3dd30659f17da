"""Usage, which holds no text and so needs no reviewer, and the allowances that bound it."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from conversations.admin.allowance_form import AllowanceForm
from conversations.admin.base import ListOnlyAdmin
from conversations.forms.usage import UsageForm
from conversations.models import Allowance, UsageRecord
from conversations.presenters.usage_charts import charts_of
from conversations.queries.site_usage import calls_between, totals_by


class UsageAdmin(ListOnlyAdmin[UsageRecord]):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        form = UsageForm(request.GET.dict())
        context = self.admin_site.each_context(request) | {"title": "Usage", "form": form}
        if form.is_valid():
            calls = calls_between(**form.cleaned_data)
            tables = {group: totals_by(group, calls) for group in ("user", "model", "day")}
            charts = charts_of(tables["day"], form.cleaned_data["since"], form.cleaned_data["until"])
            context |= {"tables": tables, "charts": charts, "totals": totals_by("all", calls)}
        return render(request, "admin/usage.html", context)


class AllowanceAdmin(admin.ModelAdmin[Allowance]):
    list_display = ("__str__", "period", "dollars", "tokens", "is_pooled", "allowed_models")
    form = AllowanceForm
    list_select_related = ("user", "group")
