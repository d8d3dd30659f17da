from typing import Any

from django import forms
from django.contrib.auth.forms import AdminPasswordChangeForm, UserChangeForm

from conversations.actions.accounts import users
from conversations.core.errors import Conflict, CoppiceError
from conversations.forms.changed_fields import ChangedFieldsModelForm
from conversations.models import User

_MAKE_AN_ADMIN = ("is_active", "is_staff", "is_superuser")


class _TokensField(forms.MultipleChoiceField):
    def valid_value(self, value: str) -> bool:
        """One that has been revoked since the page was opened needs no error."""
        return True


class UserForm(ChangedFieldsModelForm, UserChangeForm[User]):
    revoke_tokens = _TokensField(label="Revoke", required=False, widget=forms.CheckboxSelectMultiple)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        tokens: Any = self.fields["revoke_tokens"]
        tokens.choices = [
            (token.pk, f"{token.name} (…{token.ending}, made {token.created_at:%-d %B %Y})")
            for token in self.instance.api_tokens.all()
        ]
        tokens.help_text = (
            "A token works until it is revoked, even after a new password."
            if tokens.choices
            else "They have none."
        )

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        try:
            if "username" in self.changed_data:
                users.check_name_is_free(cleaned["username"], self.instance)
            if not all(cleaned.get(name, True) for name in _MAKE_AN_ADMIN):
                users.check_not_last_admin(self.instance)
        except CoppiceError as error:
            raise forms.ValidationError(str(error)) from None
        return cleaned


class PasswordForm(AdminPasswordChangeForm):  # type: ignore[type-arg]
    def clean(self) -> dict[str, Any] | None:
        cleaned = super().clean()
        if not (self.cleaned_data["set_usable_password"] or self.user.has_single_sign_on):
            try:
                users.check_not_last_admin(self.user)
            except Conflict as error:
                self.add_error("usable_password", str(error))
        return cleaned
