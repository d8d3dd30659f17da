"""Stores one conversation that was read, whole or not at all."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from conversations.actions import limits
from conversations.actions.changes import changing, touch_sidebar
from conversations.actions.import_records import ContextRows, store_labels, store_sources
from conversations.actions.import_rows import TURNS_PER_BATCH, Batch, Graft
from conversations.actions.trash import erase_arrivals
from conversations.core.parts import files_of
from conversations.formats.chats.chat import Found
from conversations.models import Conversation, Turn, User
from conversations.models.conversations import MODEL_NAME_LENGTH, TITLE_LENGTH
from conversations.queries.known_turns import key_of, known_conversation, known_turns
from conversations.queries.titles import title_from
from conversations.rendering.preview import gist_of


@dataclass(frozen=True)
class Stored:
    conversation_id: UUID
    is_new: bool
    added_turns: int
    lacks_files: bool = False
    """The file has attachments for turns that came in earlier without them."""


def import_chat(user: User, found: Found, default_model: str) -> Stored:
    """Adds to the conversation that it was stored in before, if there is one."""
    conversation = known_conversation(user, found)
    if conversation is None:
        return Stored(create_from(user, found, default_model).id, True, len(found.chat.turns))
    known = known_turns(conversation, found.chat)
    lacks_files = any(
        len(files) > len(known[turn.id].files)
        for turn in found.chat.turns
        if turn.id in known and not known[turn.id].redaction and (files := files_of(turn.parts))
    )
    if len(known) == len(found.chat.turns):
        return Stored(conversation.id, False, 0, lacks_files)
    with changing(user, conversation.id) as conversation:
        known = known_turns(conversation, found.chat)
        graft = Graft(found, known)
        limits.check_turn_count(conversation.turn_count + len(graft.new))
        _save(graft.batches(conversation))
        for source_id, parent in known.items():
            if parent.chosen_child_id is None and (child_id := graft.choice_below(source_id)):
                Turn.objects.filter(pk=parent.pk).update(chosen_child_id=child_id)
                parent.labels.update(tip=graft.leaf_below(source_id), has_followed=True)
                conversation.branch_count -= 1
        _complete(conversation, graft)
    return Stored(conversation.id, False, len(graft.new), lacks_files)


def create_from(user: User, found: Found, default_model: str, *, is_copy: bool = False) -> Conversation:
    limits.check_turn_count(len(found.chat.turns))
    graft = Graft(found, {}, is_copy=is_copy)
    conversation = _conversation_for(user, found, default_model)
    conversation.import_key = None if is_copy else key_of(found.chat.id)
    if len(graft.new) > TURNS_PER_BATCH:
        _create_in_stages(conversation, graft)
        return conversation
    batches = list(graft.batches(conversation))
    with transaction.atomic():
        touch_sidebar(user.pk)
        conversation.save(force_insert=True)
        _save(batches)
        _open(conversation, graft)
    return conversation


def _create_in_stages(conversation: Conversation, graft: Graft) -> None:
    """SQLite has one writer, and running replies must get their turn. It stays hidden until it is whole."""
    conversation.is_arriving, conversation.trashed_at = True, timezone.now()
    conversation.save(force_insert=True)
    try:
        _save(graft.batches(conversation))
        with transaction.atomic():
            touch_sidebar(conversation.owner_id)
            conversation.is_arriving, conversation.trashed_at = False, None
            _open(conversation, graft)
    except BaseException:
        erase_arrivals(Conversation.objects.filter(pk=conversation.id))
        raise


def _save(batches: Iterable[Batch]) -> None:
    for batch in batches:
        with transaction.atomic(savepoint=False):
            batch.save()


def _open(conversation: Conversation, graft: Graft) -> None:
    if graft.chat.system_prompt.strip():
        conversation.system_prompt = conversation.system_prompts.create(text=graft.chat.system_prompt)
    _complete(conversation, graft)
    conversation.save()


def _complete(conversation: Conversation, graft: Graft) -> None:
    store_labels(conversation, graft)
    store_sources(graft)
    ContextRows(conversation, graft).store()
    conversation.chosen_root_id = conversation.chosen_root_id or graft.choice_below(None)
    conversation.stored_at = timezone.now()
    conversation.last_sequence += len(graft.new)
    conversation.turn_count += len(graft.new)
    conversation.branch_count += graft.leaf_count
    conversation.active_at = max(conversation.active_at, graft.chat.active_at or conversation.active_at)


def _conversation_for(user: User, found: Found, default_model: str) -> Conversation:
    chat, now = found.chat, timezone.now()
    times = [turn.created_at for turn in chat.turns if turn.created_at]
    created_at = chat.created_at or min(times, default=now)
    title = " ".join(chat.title.split())[:TITLE_LENGTH]
    first_words = next(filter(None, (gist_of(turn.parts) for turn in chat.turns)), "")
    # A file must not be able to give a model tools.
    options = chat.options.model_copy(update={"tools": ()})
    return Conversation(
        owner=user,
        title=title or title_from(first_words),
        title_source=Conversation.TitleSource.USER if title else Conversation.TitleSource.FIRST_WORDS,
        model=chat.model[:MODEL_NAME_LENGTH] if found.is_native and chat.model else default_model,
        stored_options=options.model_dump(mode="json", exclude_defaults=True),
        revision=1,
        pinned=chat.pinned,
        archived=chat.archived,
        created_at=created_at,
        active_at=chat.active_at or max(times, default=created_at),
    )
