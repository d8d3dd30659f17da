"""The new-chat screen, and what a chat that begins there starts from."""

from typing import Any

from conversations.core.setup import Setup
from conversations.forms.addresses import StartQuery
from conversations.models import Conversation, Preset, User
from conversations.presenters.model_picker import model_picker
from conversations.presenters.setup import setup_fields
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.paths import model_of_branch, steps_to
from conversations.queries.places import find_place
from conversations.queries.presets import usable_preset, usable_presets
from conversations.queries.setups import setup_on
from conversations.queries.writing import instructions_of


def welcome(user: User, query: StartQuery) -> dict[str, Any]:
    catalogue = Catalogue(user)
    source: Conversation | Preset | None = None
    model, denied_model = catalogue.default_model(), ""
    setup, takes_instructions, is_temporary = Setup(), True, False
    if query.like:
        source = access.own_conversation(user, query.like)
        end = source.turns.unpruned().filter(pk=query.at).first() if query.at else None
        path = steps_to(end.id) if end else find_place(source, None, fork=False).path
        model, setup = model_of_branch(source, path), setup_on(source, path)
        takes_instructions, is_temporary = bool(source.setup.instructions), source.is_temporary
    elif query.preset:
        source = usable_preset(user, query.preset)
        setup = source.setup
        if source.owner_id == user.pk or catalogue.has(source.model):
            model = source.model
        else:
            denied_model = source.model
    instructions = instructions_of(user) if takes_instructions else ""
    setup = setup.changed_by({"instructions": instructions})
    return setup_fields(setup, user) | {
        "picker": model_picker(catalogue, model, setup),
        "source": source,
        "denied_model": denied_model,
        "presets": usable_presets(user).only("name", "owner"),
        "temporary": is_temporary if query.temporary is None else query.temporary,
        "is_erased": query.erased,
    }
