"""Stores turns that a script wrote, and starts replies with that script's own settings and tools."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from conversations.actions import limits
from conversations.actions.changes import changing
from conversations.actions.conversations import create_conversation
from conversations.actions.files import take_uploads
from conversations.actions.setups import checked_for_branch, start_change_at
from conversations.actions.tree import branches
from conversations.actions.tree.growth import Added, add_replies, add_written_turn, arrive
from conversations.core.errors import Invalid
from conversations.core.parts import File, Part, Text, ToolResult
from conversations.core.requests import ToolSpec
from conversations.core.setup_change import NO_CHANGE, Change
from conversations.core.vocabulary import Role
from conversations.core.written_parts import checked_parts
from conversations.models import Conversation, Turn, User
from conversations.queries import access
from conversations.queries.catalogue import Catalogue


@dataclass(frozen=True)
class ResultWithUploads:
    result: ToolResult
    uploads: Sequence[UUID]


@dataclass(frozen=True)
class WrittenTurn:
    role: Role
    parts: Sequence[Part | UUID | ResultWithUploads]
    """An id names an upload."""
    model: str = ""


@dataclass(frozen=True)
class ReplyRequest:
    """Holds for these replies alone. What it leaves out is the branch's."""

    models: Sequence[str]
    setup_changes: Mapping[str, object]
    client_tools: Sequence[ToolSpec]


def start_conversation(
    user: User, *, title: str, model: str, system_prompt: str, temporary: bool
) -> Conversation:
    conversation = create_conversation(
        user, title=title, model=model, system_prompt=system_prompt, temporary=temporary
    )
    # It keeps its first words, since a title from the model would double a script's calls.
    conversation.title_source = Conversation.TitleSource.USER
    conversation.save(update_fields=["title_source"])
    return conversation


def add_thread(
    user: User,
    conversation_id: UUID,
    parent_id: UUID | None,
    turns: Sequence[WrittenTurn],
    request: ReplyRequest | None,
    setup: Change = NO_CHANGE,
) -> Added:
    """Each turn goes below the one before it, and the replies below the last. Returns that last turn."""
    if not turns and not (parent_id and request):
        raise Invalid("Give some turns to store, or a parent to reply to.")
    limits.check_thread_size(part.text for turn in turns for part in turn.parts if isinstance(part, Text))
    with changing(user, conversation_id) as conversation:
        parent = access.turn_in(conversation, parent_id) if parent_id else None
        if parent:
            branches.go_on_from(parent)
        # A branch goes on with its last model, so one that is not on offer here would break it.
        known_models = set(filter(Catalogue().has, {turn.model for turn in turns}))
        files = _files_of(user, turns)
        last = None
        for turn in turns:
            model = turn.model if turn.role == Role.ASSISTANT and turn.model in known_models else ""
            last = add_written_turn(
                conversation, last or parent, turn.role, _parts_of(turn, files), model=model
            )
        change = checked_for_branch(conversation, setup)
        if last and not request:
            start_change_at(last, change)
        replies = _add_replies(conversation, last or parent, request, change) if request else []
        return arrive(conversation, Added(last, replies))


def _files_of(user: User, turns: Sequence[WrittenTurn]) -> dict[UUID, File]:
    uploads = [part for turn in turns for part in turn.parts if isinstance(part, UUID)]
    results = (part for turn in turns for part in turn.parts if isinstance(part, ResultWithUploads))
    uploads += (upload for result in results for upload in result.uploads)
    return dict(zip(uploads, take_uploads(user, uploads), strict=True))


def _with_files(part: Part | UUID | ResultWithUploads, files: Mapping[UUID, File]) -> Part:
    if isinstance(part, ResultWithUploads):
        return part.result.model_copy(update={"files": [files[each] for each in part.uploads] or None})
    return files[part] if isinstance(part, UUID) else part


def _parts_of(turn: WrittenTurn, files: Mapping[UUID, File]) -> list[Part]:
    parts = [_with_files(part, files) for part in turn.parts]
    for part in parts:
        if not isinstance(part, Text):
            limits.check_text(
                getattr(part, "text", getattr(part, "arguments", "")), part.type.replace("_", " ")
            )
    return checked_parts(turn.role, parts)


def _add_replies(
    conversation: Conversation, parent: Turn | None, request: ReplyRequest, change: Change
) -> list[Turn]:
    replies = add_replies(
        conversation,
        parent,
        request.models,
        change=change,
        this_once=request.setup_changes,
        client_tools=request.client_tools,
    )
    branches.go_on_from(replies[0])
    return replies
