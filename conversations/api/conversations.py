from typing import Annotated, Any
from uuid import UUID

from django.db.models import QuerySet
from ninja import Field, Router, Status
from ninja.pagination import paginate

from conversations.actions import conversations, trash
from conversations.actions.tree import turns
from conversations.actions.tree.growth import Added
from conversations.api.answers import Answer, answer
from conversations.api.auth import ApiRequest
from conversations.api.bodies import Body, NewTurn, example
from conversations.api.paging import BoundedPages
from conversations.api.reading import takes
from conversations.api.schemas import AddedOut, ConversationOut, TreeOut
from conversations.core.options import Options
from conversations.forms.bounds import MOST_TOOLS, AtMost
from conversations.models import Conversation, Preset, User
from conversations.queries import access
from conversations.queries.presets import usable_preset
from conversations.queries.writing import instructions_of

router = Router(tags=["conversations"])


class _Settings(Body, Options, frozen=True):
    tools: Annotated[tuple[str, ...], AtMost(MOST_TOOLS)] = ()
    title: str | None = None
    model: str | None = None
    system_prompt: str | None = None
    use_instructions: bool | None = Field(
        None, description="Takes your personal instructions, or drops them."
    )

    def instructions_for(self, user: User) -> str | None:
        if self.use_instructions is None:
            return None
        return instructions_of(user) if self.use_instructions else ""

    def given_options(self) -> dict[str, Any]:
        return self.model_dump(include=set(Options.model_fields), exclude_unset=True)


class NewConversation(
    _Settings, frozen=True, json_schema_extra=example(title="Woodland", system_prompt="Be brief.")
):
    preset: int | None = Field(None, description="Supplies whatever the other fields leave out.")
    temporary: bool = Field(False, description="It is in no list or search, and is erased within a day.")


class ConversationChanges(_Settings, frozen=True, json_schema_extra=example(title="Hedgerows")):
    pinned: bool | None = None
    archived: bool | None = None
    temporary: bool | None = Field(None, description="False keeps a temporary chat.")


@router.post("/conversations", response=TreeOut)
@takes("message")
def create_conversation(request: ApiRequest, body: NewConversation = NewConversation()) -> Conversation:  # noqa: B008
    start = Preset() if body.preset is None else usable_preset(request.auth, body.preset)
    return conversations.create_conversation(
        request.auth,
        title=body.title or "",
        model=body.model or start.model,
        system_prompt=start.system_prompt_text if body.system_prompt is None else body.system_prompt,
        instructions=body.instructions_for(request.auth) or "",
        options=Options.model_validate(start.stored_options | body.given_options()),
        temporary=body.temporary,
    )


@router.get("/conversations", response=list[ConversationOut])
@paginate(BoundedPages)
def list_conversations(request: ApiRequest, archived: bool | None = None) -> QuerySet[Conversation]:
    owned = (
        access.listed_conversations(request.auth).select_related("system_prompt").order_by("-active_at", "id")
    )
    return owned if archived is None else owned.filter(archived=archived)


@router.get("/conversations/{conversation_id}", response=TreeOut)
def get_conversation(request: ApiRequest, conversation_id: UUID) -> Conversation:
    return access.own_conversation(request.auth, conversation_id)


@router.patch("/conversations/{conversation_id}", response=ConversationOut)
@takes("message")
def update_conversation(
    request: ApiRequest, conversation_id: UUID, body: ConversationChanges
) -> Conversation:
    others = body.model_dump(exclude={*Options.model_fields, "use_instructions"})
    others["instructions"] = body.instructions_for(request.auth)
    return conversations.update_conversation(
        request.auth, conversation_id, options=body.given_options(), **others
    )


@router.delete("/conversations/{conversation_id}", response={204: None})
def delete_conversation(request: ApiRequest, conversation_id: UUID) -> Status[None]:
    trash.trash_conversation(request.auth, conversation_id)
    return Status(204, None)


@router.post("/conversations/{conversation_id}/turns", response=AddedOut)
@takes("message")
async def send(request: ApiRequest, conversation_id: UUID, body: NewTurn) -> Answer:
    return await answer(request, body, lambda: send_command(request.auth, conversation_id, body))


def send_command(user: User, conversation_id: UUID, body: NewTurn) -> Added:
    return turns.send(
        user,
        conversation_id,
        body.parent,
        body.texts(),
        uploads=body.uploads(),
        role=body.role,
        models=body.model_names(),
        reply=body.reply,
        setup=body.change(),
    )
