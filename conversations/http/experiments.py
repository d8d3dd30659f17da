"""Setting an experiment's columns running, for the page and the API."""

from collections.abc import Callable, Sequence
from functools import partial
from uuid import UUID, uuid4, uuid5

from django.http import HttpRequest

from conversations.actions.tree import experiment_starts, experiments
from conversations.actions.tree.experiment_steps import advance_all
from conversations.actions.tree.growth import Added
from conversations.core.errors import CoppiceError
from conversations.core.experiments import NewVariant
from conversations.generation.supervisor import supervisor
from conversations.http.commands import carry_out, key_of
from conversations.models import User

_OF_COMMANDS = UUID("6f1d0c52-3b1e-4a57-9c0e-8d27a4e5b913")


def start_once(
    request: HttpRequest,
    user: User,
    last_id: UUID,
    variants: Sequence[NewVariant],
    from_id: UUID | None,
    *,
    name: str = "",
    is_blind: bool = False,
) -> UUID:
    """Gives the new experiment's id, which is the same if the command is sent again."""
    key = key_of(request)
    new_id = uuid5(_OF_COMMANDS, f"{user.pk} {key}") if key else uuid4()
    start = partial(
        experiment_starts.start, user, last_id, variants, from_id=from_id, name=name, is_blind=is_blind
    )
    check = partial(experiment_starts.check_start, user, last_id, variants, from_id)
    _set_running(request, user, new_id, partial(start, experiment_id=new_id), check)
    return new_id


def add_variants(
    request: HttpRequest, user: User, experiment_id: UUID, variants: Sequence[NewVariant]
) -> None:
    given = (user, experiment_id, variants)
    add, check = (
        partial(experiment_starts.add_variants, *given),
        partial(experiment_starts.check_variants, *given),
    )
    _set_running(request, user, experiment_id, add, check)


def add_message(request: HttpRequest, user: User, experiment_id: UUID, text: str) -> None:
    _set_running(request, user, experiment_id, partial(experiments.add_message, user, experiment_id, text))


def resume(request: HttpRequest, user: User, experiment_id: UUID) -> None:
    _set_running(request, user, experiment_id, partial(experiments.resume, user, experiment_id))


def _set_running(
    request: HttpRequest,
    user: User,
    experiment_id: UUID,
    command: Callable[[], None],
    check: Callable[[], None] = lambda: None,
) -> None:
    """Only the command holds the write lock. One that is sent again gets its first answer, not a refusal."""
    refusal = None
    try:
        check()
    except CoppiceError as error:
        refusal = error

    def unless_refused() -> Added:
        if refusal:
            raise refusal
        command()
        return Added()

    carry_out(request, user, unless_refused)
    advance_all(supervisor.start, experiment_id)
