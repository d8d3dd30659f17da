import re
from fnmatch import fnmatchcase

from django import forms

from conversations.forms.changed_fields import ChangedFieldsModelForm
from conversations.queries.catalogue import Catalogue

_EXAMPLES = 5


class AllowanceForm(ChangedFieldsModelForm):
    def clean_allowed_models(self) -> str:
        """Only new lines are checked, so a model that has since gone does not stop a budget being changed."""
        text: str = self.cleaned_data["allowed_models"]
        catalogue = Catalogue()
        for line in filter(None, map(str.strip, text.splitlines())):
            if line in self.instance.model_patterns or _names_a_model(line, catalogue):
                continue
            if "," in line or " " in line:
                raise forms.ValidationError(f"“{line}” is not one model. Put each on a line of its own.")
            raise forms.ValidationError(
                f"“{line}” matches no model here. Give the connection too, as in "
                f"{', '.join(catalogue.offered()[:_EXAMPLES])}. To allow a model that its connection does "
                "not list, describe it on the connection’s page first."
            )
        return text


def _names_a_model(pattern: str, catalogue: Catalogue) -> bool:
    if any(fnmatchcase(name, pattern) for name in catalogue.offered()):
        return True
    name, _, model_id = pattern.partition("/")
    connection = catalogue.connections.get(name)
    if connection is None or connection.allowed_models or not re.fullmatch(r"[^\s,]+", model_id):
        return False
    # Such a connection takes any id. Its list may not have been fetched yet, and need not be whole.
    is_described = any(fnmatchcase(each, model_id) for each in connection.model_overrides)
    return is_described or catalogue.price(pattern) is not None or not connection.listed_models
