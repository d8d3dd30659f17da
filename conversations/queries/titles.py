"""The title that first words make, and which turns a title gives away."""

from conversations.context.titles import TITLE_LENGTH
from conversations.core.vocabulary import Role, Status
from conversations.models import Conversation, Turn
from conversations.queries.paths import path_to
from conversations.rendering.preview import preview


def title_from(first_words: str) -> str:
    return preview(first_words, TITLE_LENGTH)


def named_after(conversation: Conversation) -> Turn | None:
    """The turn whose words the title may repeat. A model's title also draws on that reply's prompt."""
    if conversation.title_source == Conversation.TitleSource.USER:
        return None
    in_order = conversation.turns.order_by("sequence")
    if conversation.title_source == Conversation.TitleSource.MODEL:
        return in_order.filter(depth=1, role=Role.ASSISTANT, status=Status.COMPLETE).first()
    return in_order.first()


def title_of_path(end: Turn) -> str:
    """The conversation's, unless that repeats words from another branch."""
    path, source = path_to(end.id), named_after(end.conversation)
    if source is None or path.filter(pk=source.pk).exists():
        return str(end.conversation)
    return title_from(path[0].preview)
