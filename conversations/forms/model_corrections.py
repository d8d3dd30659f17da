"""An admin's corrections of one model."""

from typing import Any

from django import forms

from conversations.forms.changed_fields import ChangedFieldsForm
from conversations.forms.fields import TicksField
from conversations.models import Connection
from conversations.providers.facts import Description, description_of, facts_of
from conversations.queries.reports import listed_spelling, report_on

_HIGHEST_PRICE = 100_000


def _tokens(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, required=False, min_value=1, max_value=2**31 - 1)


def _price(side: str) -> forms.FloatField:
    label = f"{side} price, in dollars for a million tokens"
    return forms.FloatField(label=label, required=False, min_value=0, max_value=_HIGHEST_PRICE)


class ModelIdForm(forms.Form):
    model_id = forms.CharField(max_length=250, widget=forms.HiddenInput)

    def id_in(self, connection: Connection) -> str:
        """People know a model by its whole name, which begins with its connection's."""
        given: str = self.cleaned_data["model_id"]
        if given not in (*connection.listed_models, *connection.allowed_models, *connection.model_overrides):
            given = given.removeprefix(f"{connection.name}/") or given
        return given if given in connection.model_overrides else listed_spelling(connection, given)


class CorrectionsForm(ChangedFieldsForm):
    """A blank field shows what holds without it."""

    name = forms.CharField(required=False, max_length=100, empty_value=None)
    window = _tokens("Context window, in tokens")
    max_output = _tokens("Longest reply, in tokens")
    images = forms.NullBooleanField(label="Takes images", required=False)
    tools = forms.NullBooleanField(label="Takes tools", required=False)
    reasoning = forms.NullBooleanField(label="Takes a reasoning effort", required=False)
    prefill = forms.NullBooleanField(
        label="Takes a prefill",
        required=False,
        help_text="To continue a reply, it is given the start. Otherwise it is asked to go on.",
    )
    input_price = _price("Input")
    output_price = _price("Output")
    hidden = forms.BooleanField(
        label="Hide it from the picker",
        required=False,
        help_text="Conversations and presets that have it go on using it.",
    )

    def __init__(self, data: Any, connection: Connection, model_id: str) -> None:
        corrected = Description(**connection.model_overrides.get(model_id, {})).model_dump()
        stored = corrected | {"hidden": model_id in connection.hidden_models}
        super().__init__(data, initial=stored, label_suffix="")
        self._otherwise = description_of(
            facts_of(connection.kind, model_id, report_on(connection, model_id) or {})
        )
        for name, value in self._otherwise:
            widget = self.fields[name].widget
            if isinstance(widget, forms.NullBooleanSelect):
                listed = {None: "Not known", True: "As listed: yes", False: "As listed: no"}[value]
                widget.choices = [("unknown", listed), ("true", "Yes"), ("false", "No")]
            else:
                widget.attrs["placeholder"] = "Not known" if value is None else f"As listed: {value}"

    def clean(self) -> dict[str, Any]:
        given = super().clean()
        unknown = [
            name
            for name in ("input_price", "output_price")
            if given.get(name) is None and getattr(self._otherwise, name) is None
        ]
        if len(unknown) == 1 and not self.errors:
            self.add_error(unknown[0], "Give this price too: it is not listed, and one alone prices nothing.")
        return given


class HiddenModelsForm(ChangedFieldsForm):
    def __init__(self, data: Any, connection: Connection) -> None:
        # Its page has a second form, whose fields' ids it must not repeat.
        super().__init__(
            data, initial={"hidden": connection.hidden_models}, label_suffix="", auto_id="hide_%s"
        )
        known = {*(connection.allowed_models or connection.listed_models), *connection.hidden_models}
        self.fields["hidden"] = TicksField(
            label="Hidden models",
            choices=[(model_id, model_id) for model_id in sorted(known)],
            help_text="These leave the menus. Conversations and presets that have one go on using it.",
        )
