from django import forms

from conversations.forms.fields import key_field


class OwnKeyForm(forms.Form):
    key = key_field("Your key")
    seen = forms.CharField(required=False)
    remove = forms.BooleanField(required=False)

    def clean_key(self) -> str:
        key: str = self.cleaned_data["key"]
        if not key and "remove" not in self.data:
            raise forms.ValidationError("Give a key.")
        return key
