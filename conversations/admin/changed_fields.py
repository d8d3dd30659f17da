"""Admin forms that save only what their person changed, so that a stale page undoes nobody's work."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django import forms
from django.db.models import Model, QuerySet

from conversations.core.text import make_storable


class _Seen(forms.JSONField):
    def prepare_value(self, value: Any) -> Any:
        """JSON can spell half of a surrogate pair, which no page can hold."""
        return make_storable(super().prepare_value(value))


class ChangedFieldsForm(forms.ModelForm[Any]):
    # Django's `show_hidden_initial` forgets an empty list when the form is shown again with an error.
    seen = _Seen(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        stored = self.initial.keys() & self.fields.keys() if self.instance.pk else set()
        self._stored = {name: _plain(self.initial[name]) for name in stored if not self.fields[name].disabled}
        self.initial["seen"] = self._stored

    def clean_seen(self) -> Mapping[str, Any]:
        seen = self.cleaned_data["seen"] or {}
        if not isinstance(seen, dict) or any(
            isinstance(now, list) and not _is_ids(seen.get(name, now)) for name, now in self._stored.items()
        ):
            raise forms.ValidationError("This form is damaged. Open the page again.")
        return seen

    def clean(self) -> dict[str, Any]:
        super().clean()
        cleaned, changed = self.cleaned_data, []
        seen = self._stored | cleaned.get("seen", {})
        for name in self._stored.keys() & cleaned.keys():
            field, posted = self.fields[name], _plain(cleaned[name])
            if isinstance(field, forms.ModelMultipleChoiceField) and field.queryset is not None:
                added, removed = {*posted} - {*seen[name]}, {*seen[name]} - {*posted}
                cleaned[name] = field.queryset.filter(pk__in={*self._stored[name], *added} - removed)
            elif posted == seen[name]:
                cleaned[name] = getattr(self.instance, name)
            if _plain(cleaned[name]) != self._stored[name]:
                changed.append(name)
        if self.instance.pk:
            self.changed_data = sorted(changed)
        return cleaned


def _plain(value: Any) -> Any:
    """As JSON holds it, and the same whether it was stored or posted."""
    match value:
        case Model():
            return value.pk
        case QuerySet() | list():
            return sorted(map(_plain, value))
        case Decimal():
            return float(value)
        case str():
            return value.replace("\r\n", "\n").strip()
    return value


def _is_ids(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, int) for each in value)
