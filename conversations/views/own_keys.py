from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.debug import sensitive_post_parameters

from conversations.actions.own_keys import remove_own_key, save_own_key
from conversations.core.errors import CoppiceError
from conversations.forms.own_keys import OwnKeyForm
from conversations.http.guards import UserRequest, signed_in


@sensitive_post_parameters("key")
@signed_in("POST")
def change(request: UserRequest, name: str) -> HttpResponse:
    form = OwnKeyForm(request.POST)
    if not form.is_valid():
        messages.error(request, f"Nothing was saved. {next(iter(form.errors.values()))[0]}")
    elif form.cleaned_data["remove"]:
        remove_own_key(request.user, name)
        messages.success(request, f"Removed your key for {name}.")
    else:
        try:
            save_own_key(request.user, name, form.cleaned_data["key"], form.cleaned_data["seen"])
            messages.success(request, f"Your calls to {name} now use your key.")
        except CoppiceError as error:
            messages.error(request, f"Nothing was saved. {error}")
    return redirect("settings")
