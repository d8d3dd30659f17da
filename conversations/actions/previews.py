from collections.abc import Callable
from typing import TypeVar

from django.db import transaction

from conversations.actions.replies.reply_limits import grant_first_call
from conversations.actions.tree.growth import Added
from conversations.models import Turn

Seen = TypeVar("Seen")


@transaction.atomic
def preview(command: Callable[[], Added], look: Callable[[Turn], Seen]) -> Seen:
    """Carries a send out, looks at its reply, and undoes it all. So a preview cannot differ from the send."""
    reply = command().tip
    grant_first_call(reply)
    seen = look(reply)
    transaction.set_rollback(True)
    return seen
