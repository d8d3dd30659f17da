"""The answers that several groups of routes share."""

from datetime import datetime
from typing import Any, Self
from uuid import UUID

from ninja import Field, Schema
from pydantic import BaseModel

from conversations.core.usage import Cycle, Usage
from conversations.core.vocabulary import KEPT, Role, Status
from conversations.models import Conversation, Turn
from conversations.queries.branches import labels_of
from conversations.queries.usage import spending_on_conversation


class TurnOut(BaseModel):
    id: UUID
    conversation_id: UUID
    parent: UUID | None
    url: str
    role: Role
    text: str
    parts: list[dict[str, Any]]
    status: Status
    model: str | None
    written_by_user: bool
    copied_from: UUID | None
    quote: str | None
    sources: list[UUID]
    rating: str | None
    redaction: str | None
    starred: bool
    pinned: bool
    left_out: bool
    fact: str | None
    setup: dict[str, Any] | None = Field(description="What changes in the setup from this turn on.")
    instruction: str | None = Field(description="What this take was asked to do differently.")
    carried: bool = Field(description="It was written before an edit above it.")
    notices: list[str]
    calls_to_approve: list[str]
    calls_to_run: list[str]
    finish_reason: str | None
    provider_finish_reason: str | None
    error: str | None
    error_kind: str | None
    created_at: datetime
    cycles: list[Cycle]
    usage: Usage

    @classmethod
    def of(cls, turn: Turn) -> Self:
        return cls(
            id=turn.id,
            conversation_id=turn.conversation_id,
            parent=turn.parent_id,
            url=turn.get_absolute_url(),
            role=Role(turn.role),
            text=turn.text,
            parts=turn.stored_parts,
            status=Status(turn.status),
            model=turn.model or None,
            written_by_user=turn.written_by_user,
            copied_from=turn.copied_from_id,
            quote=turn.quote or None,
            sources=[source.turn_id for source in turn.sources.all()] if turn.role == Role.NOTE else [],
            rating=turn.rating or None,
            redaction=turn.redaction or None,
            starred=turn.starred,
            pinned=turn.pinned,
            left_out=turn.left_out,
            fact=turn.fact.text if turn.fact else None,
            setup=turn.change.as_json() or None,
            instruction=turn.instruction or None,
            carried=turn.is_carried,
            notices=turn.notices,
            calls_to_approve=[call.id for call in turn.calls_to_approve],
            calls_to_run=[call.id for call in turn.calls_to_run],
            # No model was asked for a kept copy.
            finish_reason=None if turn.finish_reason in KEPT else turn.finish_reason or None,
            provider_finish_reason=turn.provider_finish_reason or None,
            error=turn.error or None,
            error_kind=turn.error_kind or None,
            created_at=turn.created_at,
            cycles=turn.cycles,
            usage=turn.usage,
        )


class AddedOut(BaseModel):
    turn: TurnOut | None
    replies: list[TurnOut]


class OptionsOut(Schema):
    """Read from a conversation or a preset."""

    model: str
    system_prompt: str = Field(alias="system_prompt_text")
    temperature: float | None = Field(alias="setup.temperature")
    max_tokens: int | None = Field(alias="setup.max_tokens")
    reasoning_effort: str | None = Field(alias="setup.reasoning_effort")
    tools: list[str] = Field(alias="setup.tools")
    context_budget: int | None = Field(alias="setup.context_budget")
    overflow: str = Field(alias="setup.overflow")
    keep_last: int = Field(alias="setup.keep_last")


class ConversationOut(OptionsOut):
    id: UUID
    instructions: str = Field(alias="setup.instructions")
    url: str
    title: str
    pinned: bool
    archived: bool
    temporary: bool = Field(validation_alias="is_temporary")
    temporary_until: datetime | None
    origin: UUID | None
    turn_count: int
    branch_count: int
    branches_without_takes: int
    created_at: datetime
    active_at: datetime

    @staticmethod
    def resolve_url(conversation: Conversation) -> str:
        return conversation.get_absolute_url()

    @staticmethod
    def resolve_origin(conversation: Conversation) -> UUID | None:
        return conversation.origin_id


class LabelsOut(BaseModel):
    names: dict[str, str]
    """By the id of the turn that each named branch ends on."""
    main_line: UUID | None

    @classmethod
    def of(cls, conversation: Conversation) -> Self:
        labels = labels_of(conversation)
        return cls(names={str(tip): name for tip, name in labels.names.items()}, main_line=labels.main_line)


class TreeOut(ConversationOut):
    turns: list[TurnOut]
    labels: LabelsOut
    usage: Usage

    @staticmethod
    def resolve_labels(conversation: Conversation) -> LabelsOut:
        return LabelsOut.of(conversation)

    @staticmethod
    def resolve_usage(conversation: Conversation) -> Usage:
        return spending_on_conversation(conversation.id).usage

    @staticmethod
    def resolve_turns(conversation: Conversation) -> list[TurnOut]:
        return [
            TurnOut.of(turn)
            for turn in conversation.turns.unpruned()
            .select_related("fact", "setup_change")
            .order_by("sequence")
        ]


class TrashedOut(Schema):
    conversation_id: UUID
    title: str
    turn_id: UUID | None
    preview: str
    turn_count: int
    trashed_at: datetime
    expires_at: datetime
