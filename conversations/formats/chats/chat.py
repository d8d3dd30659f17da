"""A conversation as a value: what every reader gives, and every writer takes.

As JSON it is also a conversation in Coppice's own format, so a field may be added but never changed.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Protocol

from pydantic import AwareDatetime, BaseModel, Field, PlainSerializer, PrivateAttr

from conversations.core.experiments import NAME_LENGTH
from conversations.core.options import Options
from conversations.core.parts import File, Part
from conversations.core.requests import Capabilities, ToolSpec
from conversations.core.setup import Setup
from conversations.core.setup_change import Change
from conversations.core.tokens import turn_tokens
from conversations.core.usage import Cycle
from conversations.core.vocabulary import Rating, Redaction, Role, Status

Count = Annotated[int, Field(ge=0, lt=2**31)]
# A field that is absent is not changed, so no default may be written.
ChatChange = Annotated[Change, PlainSerializer(Change.as_json)]


class ChatSource(BaseModel):
    """Another branch that a turn draws on."""

    turn: str = Field(description="The id of that branch's last turn.")
    turn_count: Count = Field(description="How many of its turns are not on this turn's own path.")


class ChatRequest(BaseModel):
    """With the path above its reply, this is enough to rebuild what the model was sent."""

    history_version: int = Field(ge=1, lt=2**15)
    capabilities: Capabilities
    settings: dict[str, Any] = {}
    output_limits: list[Count | None] = Field([], description="By cycle, a budget's `max_tokens`, if any.")
    selection: dict[str, Any] = {}
    system_prompt: Count | None = Field(None, description="An index into `system_prompts`.")
    summary: Count | None = Field(None, description="An index into `summaries`.")
    summary_budget: Count | None = Field(None, description="Set if its summary was never made.")
    facts: list[Count] = Field([], description="Indexes into `facts`.")
    tools: list[Count] = Field([], description="Indexes into `tool_definitions`.")


class ChatTurn(BaseModel):
    id: str = Field(description="Unique in its conversation, and the same in every export of it.")
    parent: str | None
    role: Role
    parts: list[Part]
    status: Status = Status.COMPLETE
    model: str = ""
    created_at: AwareDatetime | None = None
    finished_at: AwareDatetime | None = None
    chosen_child: str | None = Field(None, description="The child that was last opened.")
    starts_branch: bool | None = Field(None, description="False if it carries on its parent's branch.")
    sources: list[ChatSource] = []
    notices: list[str] = Field([], description="Sentences shown under it.")
    written_by_user: bool = False
    quote: str = ""
    quote_occurrence: Count = 0
    asked_from: str | None = Field(None, description="The end of the path that a side question left.")
    rating: Rating | Literal[""] = ""
    redaction: Redaction | Literal[""] = Field("", description="How much of it a reviewer removed.")
    starred: bool = False
    pinned: bool = False
    left_out: bool = False
    fact: Count | None = Field(None, description="An index into `facts`.")
    setup: ChatChange | None = Field(
        None, description="The fields of the setup that change from this turn on."
    )
    instruction: str = Field("", description="What this take was asked to do differently.")
    reworked_text: str = Field("", description="The words of the reply that its instruction is about.")
    reworked: str | None = Field(None, description="The id of that reply, which the file may lack.")
    rewritten_from: str | None = Field(None, description="The take that it was edited or cut from.")
    is_carried: bool = Field(False, description="It was written before an edit above it.")
    carried_from: str | None = Field(None, description="The earlier turn that a carried one is a copy of.")
    approvals: dict[str, str] = {}
    cycles: list[Cycle] = []
    finish_reason: str = Field("", max_length=32)
    provider_finish_reason: str = ""
    error: str = ""
    error_kind: str = Field("", max_length=32)
    request: ChatRequest | None = None

    @property
    def tokens(self) -> int:
        return turn_tokens(self.parts)


class ChatLabel(BaseModel):
    """A branch's name, or the mark of the main line."""

    tip: str
    name: str = ""
    is_main: bool = False
    has_followed: bool = False
    turn: str | None = Field(None, description="The turn of that branch at which it was given.")


class ChatSummary(BaseModel):
    """Stands in for the path from the root down to `last_turn`."""

    last_turn: str
    text: str
    left_out: list[Count] = Field([], description="The depths of the turns that it does not cover.")
    written_by_user: bool = False


class ChatRow(BaseModel):
    """What each column of an experiment is sent before one reply."""

    turns: list[str] = Field([], description="Its prompts and notes. The file lacks any that were pruned.")
    left_out: list[Count] = Field([], description="Indexes into its `turns`.")
    pins_from: list[str] = Field([], description="The turns whose facts and Always send its replies take.")
    text: str = Field("", description="An added message, until every column has it as a turn.")
    setup: ChatChange | None = Field(None, description="What the source branch changed here.")


class ChatCell(BaseModel):
    turns: list[str] = Field(min_length=1, description="Its column's copies of the row's turns.")
    reply: str
    is_picked: bool = False


class ChatVariant(BaseModel):
    id: str
    name: str = Field(min_length=1, max_length=NAME_LENGTH)
    model: str
    setup: ChatChange | None = None
    usual_setup: ChatChange | None = Field(None, description="The conversation's, when it was added.")
    error: str = Field("", description="Why its next call could not be made.")
    cells: list[ChatCell] = Field([], description="By row, as far as it has come.")


class ChatExperiment(BaseModel):
    """Its columns are branches of the conversation."""

    id: str = Field(description="The same in every export of it.")
    name: str = Field("", max_length=NAME_LENGTH)
    base: str | None = Field(None, description="The turn that its columns hang from.")
    source: str | None = Field(None, description="The end of the branch that its prompts came from.")
    is_blind: bool = False
    created_at: AwareDatetime | None = None
    rows: list[ChatRow] = Field(min_length=1)
    variants: list[ChatVariant] = Field(min_length=1)


@dataclass
class Findings:
    """What reading a chat showed, which no export holds."""

    remarks: list[str] = field(default_factory=list)
    """Sentences for the report, on how something was read."""
    left_out: list[str] = field(default_factory=list)
    """Those on what could not be read."""
    own_words: dict[str, list[str]] = field(default_factory=dict, compare=False)
    """For each turn whose text is not just as the file has it, the passages that are."""
    flattened_id: str = ""
    """The id that it got from releases which took it for a plain list of messages."""
    is_title_chosen: bool = field(default=False, compare=False)
    """Its owner named it here."""


class Chat(BaseModel):
    id: str = Field(description="The same in every export of it.")
    title: str = ""
    model: str = ""
    system_prompt: str = ""
    instructions: str = Field("", description="Its owner's personal instructions, as it took them.")
    options: Options = Options()
    pinned: bool = False
    archived: bool = False
    created_at: AwareDatetime | None = None
    active_at: AwareDatetime | None = None
    selected: str | None = Field(None, description="The end of the branch that it opens on.")
    turns: list[ChatTurn] = Field(
        description="Parents come before their children, and siblings are in order."
    )
    labels: list[ChatLabel] = []
    summaries: list[ChatSummary] = []
    facts: list[str] = []
    system_prompts: list[str] = Field([], description="Those that replies were sent.")
    tool_definitions: list[ToolSpec] = []
    experiments: list[ChatExperiment] = []
    _findings: Findings = PrivateAttr(default_factory=Findings)

    @property
    def findings(self) -> Findings:
        return self._findings

    @property
    def setup(self) -> Setup:
        """Its own, which a branch can change."""
        return Setup(**self.options.model_dump(), system_prompt=self.system_prompt)


@dataclass(frozen=True)
class Found:
    """A conversation that was read."""

    chat: Chat
    place: str
    """Where it was, in words for a report: `export.zip: conversations.json, record 3`."""
    joins_by_turn: bool = False
    """Its turns' ids are unique everywhere, so it belongs to any stored tree that has one of them."""
    is_native: bool = False
    """It is in Coppice's own format, where a model's name starts with its connection."""


@dataclass(frozen=True)
class Skipped:
    """A file or record that could not be used, or a part of one."""

    place: str
    reason: str


class FileKeeper(Protocol):
    def keep(self, name: str, data: bytes) -> File:
        """Stores bytes that were in the upload. Raises a `CoppiceError` if they are empty or too many."""


class FileReader(Protocol):
    def data(self, file: File) -> bytes: ...

    def text(self, file: File) -> str:
        """What was extracted from it."""
