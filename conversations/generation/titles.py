"""Replaces a conversation's first words with a title from the model that gave its first reply."""

import logging

from django.conf import settings

from conversations.actions.conversations import accept_model_title
from conversations.context.titles import read_title, title_messages
from conversations.core.errors import CoppiceError
from conversations.core.requests import Message
from conversations.core.vocabulary import KEPT, Role, Status
from conversations.db.connections import in_database
from conversations.generation.asking import ask
from conversations.models import Conversation, Turn, UsageRecord
from conversations.queries.catalogue import BUILTIN, Catalogue, Target
from conversations.queries.replies import whole_through

logger = logging.getLogger(__name__)


async def give_title(completed: Turn) -> None:
    # The starter model's titles are worse than the first words.
    if not settings.AUTO_TITLE or completed.model.startswith(f"{BUILTIN}/"):
        return
    try:
        prepared = await in_database(_prepare, completed)
        if prepared is None:
            return
        owner = await in_database(lambda: completed.conversation.owner)
        answer = await ask(*prepared, UsageRecord.Purpose.TITLE, owner.pk, completed, retries=0)
        if not answer.is_cut_short and (title := read_title(answer.text)):
            await in_database(accept_model_title, owner, completed.conversation_id, title)
    except CoppiceError as error:
        logger.info("No title was made", extra={"conversation": completed.conversation_id, "error": error})


def _prepare(completed: Turn) -> tuple[Target, list[Message]] | None:
    """Only a conversation's first complete reply asks, so a title costs one call at most."""
    start = whole_through(completed).first
    prompt = start.parent if start.depth == 1 else None
    if prompt is None:
        return None
    answers = Turn.objects.filter(
        conversation=completed.conversation_id,
        conversation__title_source=Conversation.TitleSource.FIRST_WORDS,
        role=Role.ASSISTANT,
        status=Status.COMPLETE,
        depth__lte=completed.depth,
        written_by_user=False,
    ).exclude(finish_reason__in=KEPT)
    stored = answers.order_by("revision").first()
    if stored is None or stored.id != completed.id:
        return None
    target = Catalogue(payer_id=completed.conversation.owner_id).target(stored.model)
    return target, title_messages(prompt.text, whole_through(stored).text)
