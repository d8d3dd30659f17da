from typing import Any

from django import forms

from conversations.forms.changed_fields import ChangedFieldsForm
from conversations.forms.fields import KEY_IS_STORED, key_field, validate_address
from conversations.models import McpServer
from conversations.queries.tools import Toolbox


class McpServerForm(ChangedFieldsForm):
    """It has no field for a command: that would make every admin's session a shell on the server."""

    name = forms.SlugField(max_length=40, help_text="Its tools are called name__tool.")
    url = forms.CharField(
        label="URL",
        validators=[validate_address],
        help_text="A streamable HTTP endpoint, usually ending in /mcp.",
    )
    key = key_field("Bearer token")

    def __init__(self, data: Any, server: McpServer | None) -> None:
        super().__init__(data, label_suffix="")
        if server is None:
            return
        listed = [tool["name"] for tool in server.listed_tools]
        self.initial = {
            "url": server.url,
            "trusted": [name for name in server.trusted_tools if name in listed],
        }
        if server.encrypted_key:
            self.fields["key"].help_text = KEY_IS_STORED
        for fixed in ("name", *(("url", "key") if server.from_file else ())):
            del self.fields[fixed]
        if listed:
            self.fields["trusted"] = forms.MultipleChoiceField(
                label="Trusted tools",
                choices=[(name, name) for name in listed],
                required=False,
                widget=forms.CheckboxSelectMultiple,
                help_text="These run without asking. A call to any other waits for the user's approval.",
            )

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if name in Toolbox().servers:
            raise forms.ValidationError(f"There is already an MCP server named {name}.")
        return name
