"""Starting an experiment, for the page and the API."""

from collections.abc import Callable
from uuid import UUID, uuid4, uuid5

from django.http import HttpRequest

from conversations.actions.tree.growth import Added
from conversations.http.commands import carry_out, key_of
from conversations.models import User

_OF_COMMANDS = UUID("6f1d0c52-3b1e-4a57-9c0e-8d27a4e5b913")


def start_once(request: HttpRequest, user: User, start: Callable[[UUID], Added]) -> UUID:
    """Gives `start` the new experiment's id, which is the same if the command is sent again."""
    key = key_of(request)
    experiment_id = uuid5(_OF_COMMANDS, f"{user.pk} {key}") if key else uuid4()
    carry_out(request, user, lambda: start(experiment_id))
    return experiment_id
