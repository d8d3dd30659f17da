"""The rules of core/unsent.py, for a whole tree at once."""

from django.db.models import Q

from conversations.core.unsent import EMPTY_TOKENS
from conversations.core.vocabulary import SENT_TO_MODELS, Role, Status
from conversations.models import Conversation
from conversations.models.turns import TurnQuerySet

_IS_ABANDONED = Q(status=Status.BLOCKED) | Q(status=Status.STOPPED, tokens__lte=EMPTY_TOKENS)


def sent_on_some_branch(conversation: Conversation) -> TurnQuerySet:
    turns = conversation.turns.unpruned()
    children = turns.filter(parent__isnull=False)
    carried_on = children.filter(role=Role.ASSISTANT).exclude(_IS_ABANDONED).values("parent")
    abandoned = children.filter(_IS_ABANDONED).exclude(pk__in=carried_on)
    taken_along = turns.filter(role=Role.USER, pinned=False, pk__in=abandoned.values("parent")).exclude(
        pk__in=children.exclude(pk__in=abandoned).values("parent")
    )
    sendable = turns.filter(status__in=SENT_TO_MODELS, left_out=False)
    return sendable.exclude(pk__in=abandoned).exclude(pk__in=taken_along)
