"""The bodies and answers of the routes for scripts that keep a thread of their own."""

from typing import Annotated, Self
from uuid import UUID

import jsonschema_rs
from pydantic import BaseModel, Field, FiniteFloat, model_validator

from conversations.actions.tree.threads import ReplyRequest, ResultWithUploads, WrittenTurn
from conversations.api.bodies import (
    Body,
    ReplyOptions,
    SettingUp,
    ToolNames,
    UploadedPart,
    Waiting,
    WrittenText,
    example,
)
from conversations.api.schemas import TurnOut
from conversations.core.nesting import MOST_LEVELS, is_deeper_than
from conversations.core.parts import Part, Reasoning, ToolCall, ToolResult
from conversations.core.requests import ReasoningEffort, ToolSpec
from conversations.core.text import is_storable_json
from conversations.core.vocabulary import Role
from conversations.forms.bounds import MOST_PARTS, AtMost

# A request is one transaction, during which SQLite lets nobody else write.
MAX_TURNS = 200
MAX_PARTS_IN_ALL = 10 * MOST_PARTS
# The most that OpenAI takes.
MAX_CLIENT_TOOLS = 128


class WrittenResult(ToolResult, frozen=True):
    files: Annotated[list[UploadedPart], AtMost(MOST_PARTS)] | None = None  # type: ignore[assignment]

    def written(self) -> ResultWithUploads:
        result = ToolResult(**self.model_dump(exclude={"files"}))
        return ResultWithUploads(result, [file.upload for file in self.files or ()])


_Part = Annotated[
    WrittenText | Reasoning | ToolCall | WrittenResult | UploadedPart, Field(discriminator="type")
]
_OPTIONS = {"temperature", "max_tokens", "reasoning_effort", "tools"}
_EXAMPLE_TURN = {"role": "user", "parts": [{"type": "text", "text": "Name a tree."}]}
# The library holds this schema itself. A script's is only ever its input, so no `$ref` in one is followed.
_JSON_SCHEMA = jsonschema_rs.Draft202012Validator(
    {"$ref": "https://json-schema.org/draft/2020-12/schema"}, offline=True
)


class ClientTool(Body, ToolSpec, frozen=True):
    name: str = Field(pattern=r"^[a-zA-Z_][a-zA-Z0-9_-]{0,63}$")
    description: str = ""

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if is_deeper_than(MOST_LEVELS, self.input_schema):
            raise ValueError(f"input_schema is nested more than {MOST_LEVELS} levels deep")
        if not is_storable_json([self.description, self.input_schema]):
            raise ValueError("it holds a NUL character, half of a surrogate pair, NaN or Infinity")
        try:
            _JSON_SCHEMA.validate(self.input_schema)
        except jsonschema_rs.ValidationError as error:
            raise ValueError(f"input_schema is not a JSON Schema: {error.message}") from None
        return self


class ThreadTurn(Body):
    role: Role
    parts: Annotated[list[_Part], AtMost(MOST_PARTS)]
    model: str = Field("", description="The model that wrote it. It is kept if it is on offer here.")

    def written(self) -> WrittenTurn:
        return WrittenTurn(self.role, list(map(_as_written, self.parts)), self.model)


def _as_written(part: _Part) -> Part | UUID | ResultWithUploads:
    if isinstance(part, WrittenResult):
        return part.written()
    return part.upload if isinstance(part, UploadedPart) else part


class NewThread(ReplyOptions, SettingUp, json_schema_extra=example(parent=None, turns=[_EXAMPLE_TURN])):
    conversation: UUID | None = Field(None, description="By default, a new one.")
    parent: UUID | None = Field(..., description="The turn to add these under, or null for a new root.")
    turns: Annotated[list[ThreadTurn], AtMost(MAX_TURNS)] = []
    reply: bool = True
    title: str = Field("", description="For a new conversation.")
    temporary: bool = Field(
        False, description="A new conversation is temporary. Any other must be so already."
    )
    system_prompt: str | None = Field(None, description="For these replies, and for a new conversation.")
    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: int | None = Field(None, gt=0, lt=2**31)
    reasoning_effort: ReasoningEffort | None = None
    tools: ToolNames = Field([], description="Names from `GET /tools`. If left out, the conversation's.")
    client_tools: Annotated[list[ClientTool], AtMost(MAX_CLIENT_TOOLS)] = Field(
        [], description="A reply that calls one waits for your result."
    )

    @model_validator(mode="after")
    def _is_quick_to_write(self) -> Self:
        if sum(len(turn.parts) for turn in self.turns) > MAX_PARTS_IN_ALL:
            raise ValueError(
                f"Its turns can have at most {MAX_PARTS_IN_ALL:,} parts in all. Send fewer at once"
            )
        return self

    def reply_request(self) -> ReplyRequest | None:
        changes = self.model_dump(include=_OPTIONS, exclude_unset=True)
        if self.system_prompt is not None:
            changes |= {"system_prompt": self.system_prompt, "instructions": ""}
        return ReplyRequest(self.model_names(), changes, self.client_tools) if self.reply else None


class ClientResult(Body):
    call_id: str
    text: str
    is_error: bool = False
    seconds: FiniteFloat | None = Field(None, ge=0)


class ClientResults(Waiting):
    results: Annotated[list[ClientResult], AtMost(MOST_PARTS)] = Field(min_length=1)

    def parts(self) -> list[ToolResult]:
        return [ToolResult(**result.model_dump()) for result in self.results]


class ThreadOut(BaseModel):
    turns: list[TurnOut]
