from django.db import transaction

from conversations.actions.locks import lock_user
from conversations.core.errors import Invalid
from conversations.models import User
from conversations.models.connections import FavouriteModel
from conversations.queries.catalogue import Catalogue

# Each is an option on every chat page.
MOST_FAVOURITES = 30


@transaction.atomic
def favour_model(user: User, name: str, is_favourite: bool) -> None:
    lock_user(user.pk)
    catalogue, favourites = Catalogue(user), FavouriteModel.objects.filter(user=user)
    if not is_favourite:
        favourites.filter(model=name).delete()
        return
    catalogue.target(name)
    # One that has gone is not shown, so it could not be removed to make room.
    shown = [each for each in favourites if catalogue.has(each.model) and not catalogue.is_hidden(each.model)]
    if len(shown) >= MOST_FAVOURITES:
        raise Invalid(f"You can have {MOST_FAVOURITES} favourites. Remove one first.")
    favourites.get_or_create(user=user, model=name)
