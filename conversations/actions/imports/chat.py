"""Stores one conversation that was read, whole or not at all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone

from conversations.actions import jobs, limits
from conversations.actions.imports.differences import FLATTENED, differences, in_trash_among
from conversations.actions.imports.rows import Graft
from conversations.actions.imports.setups import keep_own_setup
from conversations.actions.imports.stages import add_to, create
from conversations.core.errors import Conflict
from conversations.core.text import counted
from conversations.formats.chats.chat import Found
from conversations.models import Conversation, Job, User
from conversations.models.conversations import MODEL_NAME_LENGTH, TITLE_LENGTH
from conversations.queries import access
from conversations.queries.erased_imports import erased_among, has_redactions_in_the_trash, was_erased
from conversations.queries.known_turns import conversation_with_key, key_of, known_conversation, known_turns
from conversations.queries.titles import title_from
from conversations.queries.writing import instructions_of
from conversations.rendering.preview import gist_of

ASK_FOR_ERASED = "To have it back, import again and ask for what was erased."
_ATTEMPTS = 5
_LONGEST_WAIT_SECONDS = 600


@dataclass(frozen=True)
class Stored:
    conversation_id: UUID
    is_new: bool
    added_turns: int
    left_out: Sequence[str] = ()
    """What in the file was not added, and why."""
    remarks: Sequence[str] = ()


def import_chat(user: User, found: Found, default_model: str, *, with_erased: bool = False) -> Stored:
    """Adds to the conversation that it was stored in before, if there is one."""
    for _ in range(_ATTEMPTS):
        # What is still being erased is not yet remembered, and what a killed import left is in the way.
        own_jobs = Job.objects.filter(owner_id=user.pk).exclude(kind__in=[jobs.Kind.INDEX, jobs.Kind.LEAVE])
        jobs.wait_for(own_jobs, _LONGEST_WAIT_SECONDS)
        if has_redactions_in_the_trash(user, found):
            raise Conflict(
                "A part of it that a reviewer redacted is in your trash. Restore or erase that first."
            )
        conversation = known_conversation(user, found)
        if conversation is None:
            flattened_id = found.chat.findings.flattened_id
            if flattened_id and (flattened := conversation_with_key(user, key_of(flattened_id))):
                return Stored(flattened.id, False, 0, [FLATTENED])
            if not with_erased and was_erased(user, found):
                raise Conflict(f"It was erased here. {ASK_FOR_ERASED}")
            created, remarks = create_from(user, found, default_model), list(_about_instructions(user, found))
            return Stored(created.id, True, len(found.chat.turns), remarks=remarks)
        if stored := _graft_onto(user, access.readable(conversation), found, with_erased):
            return stored
    raise Conflict("The conversation here kept changing while it was being added to. Import it again.")


def create_from(user: User, found: Found, default_model: str, *, is_copy: bool = False) -> Conversation:
    limits.check_turn_count(len(found.chat.turns))
    conversation = _conversation_for(user, found, default_model)
    conversation.import_key = None if is_copy else key_of(found.chat.id)
    return create(conversation, Graft(conversation.id, found, {}, is_copy=is_copy))


def _about_instructions(user: User, found: Found) -> Iterator[str]:
    own = instructions_of(user)
    if found.chat.instructions.strip() not in ("", own):
        advice = (
            "New replies are sent yours."
            if own
            else "If they are yours, save them in Settings, and tick them below the chat's system prompt."
        )
        yield f"Its personal instructions are not in your Settings, so only old requests have them. {advice}"


def _graft_onto(user: User, conversation: Conversation, found: Found, with_erased: bool) -> Stored | None:
    """None if its tree changed while it was being read."""
    known = known_turns(conversation, found.chat)
    erased = set() if with_erased else erased_among(conversation, found.chat, known)
    trashed = in_trash_among(found.chat, known) - erased
    known = {turn_id: turn for turn_id, turn in known.items() if not turn.is_in_trash}
    if key_of(found.chat.id) not in (conversation.id, conversation.import_key):
        keep_own_setup(found.chat, conversation, known)
    graft = Graft(conversation.id, found, known, left_out=erased | trashed)
    limits.check_turn_count(conversation.turn_count + len(graft.new))
    if graft.new and not add_to(user, conversation, graft):
        return None
    left_out = list(differences(found.chat, known))
    if erased:
        left_out.append(f"A part of it ({counted(len(erased), 'turn')}) was erased here. {ASK_FOR_ERASED}")
    if trashed:
        left_out.append(
            f"A part of it ({counted(len(trashed), 'turn')}) is on a branch in your trash. "
            "To have it back, restore that, and import again for any newer turns."
        )
    return Stored(conversation.id, False, len(graft.new), left_out)


def _conversation_for(user: User, found: Found, default_model: str) -> Conversation:
    chat, now = found.chat, timezone.now()
    times = [turn.created_at for turn in chat.turns if turn.created_at]
    created_at = chat.created_at or min(times, default=now)
    title = " ".join(chat.title.split())[:TITLE_LENGTH]
    first_words = (title_from(gist_of(turn.parts), turn.role) for turn in chat.turns)
    # A file must not be able to give a model tools.
    options = chat.options.model_copy(update={"tools": ()})
    return Conversation(
        owner=user,
        title=title or next(filter(None, first_words), ""),
        title_source=Conversation.TitleSource.INHERITED if title else Conversation.TitleSource.FIRST_WORDS,
        model=chat.model[:MODEL_NAME_LENGTH] if found.is_native and chat.model else default_model,
        stored_options=options.model_dump(mode="json", exclude_defaults=True),
        revision=1,
        pinned=chat.pinned,
        archived=chat.archived,
        created_at=created_at,
        active_at=chat.active_at or max(times, default=created_at),
    )
