"""A settings form with a key in it."""

from typing import cast

from django import forms
from django.http import QueryDict

from conversations.forms.agreement import given_key, sealed
from conversations.forms.changed_fields import ChangedFieldsForm


class KeyedForm(ChangedFieldsForm):
    """A key is never shown, so its field comes back empty after a mistake. The form carries it, sealed."""

    sealed_key = forms.CharField(widget=forms.HiddenInput, required=False)

    def full_clean(self) -> None:
        super().full_clean()
        if self.errors and (key := self.cleaned_data.get("key")):
            self.data = cast(QueryDict, self.data).copy()
            self.data["sealed_key"] = sealed(key)
            self.fields["key"].help_text = "The key that you typed is kept. Leave this blank to use it."

    def clean_key(self) -> str:
        return given_key(cast(QueryDict, self.data), self.cleaned_data["key"])
