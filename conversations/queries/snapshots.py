"""Reads a conversation, or one branch of it, as a value that can be written to a file."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from conversations.core.requests import Capabilities, ToolSpec
from conversations.core.vocabulary import Status
from conversations.formats.chats.chat import Chat, ChatLabel, ChatRequest, ChatSource, ChatSummary, ChatTurn
from conversations.models import Conversation, RequestRecord, Source, Summary, ToolDefinition, Turn, User
from conversations.queries import access
from conversations.queries.branches import labels_in
from conversations.queries.experiment_snapshots import experiments_in
from conversations.queries.known_turns import conversation_with_key
from conversations.queries.paths import path_to
from conversations.queries.places import last_opened
from conversations.queries.setups import changes_on
from conversations.queries.titles import is_title_chosen, title_of_path
from conversations.queries.trash import trashed_batches

PLAIN_FIELDS = (
    *("role", "notices", "written_by_user", "quote", "quote_occurrence", "starred", "pinned", "left_out"),
    *("approvals", "finish_reason", "provider_finish_reason", "error", "error_kind", "rating", "redaction"),
    *("instruction", "reworked_text", "is_carried"),
)
"""The same in a `Turn` and a `ChatTurn`."""


def snapshots_of(user: User, conversation_ids: Sequence[UUID] = ()) -> Iterator[Chat]:
    """By default, all that have a turn. They are read one at a time, after every id has been checked."""
    named = [access.own_conversation(user, each) for each in dict.fromkeys(conversation_ids)]
    chosen = named or access.listed_conversations(user).exclude(turn_count=0).order_by("created_at")
    return map(snapshot_of, map(access.readable, chosen))


def snapshots_with_trash(user: User) -> Iterator[Chat]:
    """Each conversation that is in the trash, or has turns there, whole."""
    pruned = access.listed_conversations(user).filter(pk__in=trashed_batches().values("conversation"))
    for conversation in map(
        access.readable, (access.trashed_conversations(user) | pruned).order_by("created_at")
    ):
        turns = conversation.turns.present().order_by("sequence")
        if (
            chat := _Snapshot(conversation, turns).chat(last_opened(conversation), with_experiments=True)
        ).turns:
            yield chat


def snapshot_of(conversation: Conversation, end: Turn | None = None) -> Chat:
    """With an end, only the path to it."""
    turns = path_to(end.id) if end else conversation.turns.unpruned().order_by("sequence")
    chat = _Snapshot(conversation, turns, is_whole=end is None).chat(
        end or last_opened(conversation), with_experiments=end is None
    )
    chat.title = title_of_path(end) if end else chat.title
    return chat


def _numbered(keys: Sequence[Hashable]) -> dict[Any, int]:
    return {key: index for index, key in enumerate(keys)}


class _Snapshot:
    """It takes no lock, so it leaves out whatever refers to a turn that came after the turns were read."""

    def __init__(self, conversation: Conversation, turns: QuerySet[Turn], *, is_whole: bool = False) -> None:
        self._is_whole = is_whole
        self._conversation, self._turns = conversation, list(turns)
        self._ids = _lasting_ids(self._turns)
        self._changes = changes_on(self._turns)
        records = RequestRecord.objects.filter(reply__in=turns)
        self._records = records.prefetch_related("capabilities", "settings").in_bulk()
        self._facts_sent = _linked(RequestRecord.facts.through, "fact", records)
        self._tools_sent = _linked(RequestRecord.tools.through, "tooldefinition", records)
        self._sources = defaultdict(list)
        for source in Source.objects.filter(note__in=turns):
            turn_id = self._ids.get(source.turn_id) or _lasting_id_elsewhere(conversation, source.turn_id)
            self._sources[source.note_id].append(ChatSource(turn=turn_id, turn_count=source.turn_count))
        summaries = Summary.objects.filter(last_turn__in=turns).order_by("pk")
        self._summaries = [row for row in summaries if row.last_turn_id in self._ids]
        facts = {turn.fact_id for turn in self._turns}.union(*self._facts_sent.values())
        self._facts = [row for row in conversation.facts.all() if row.pk in facts]
        prompts = {record.system_prompt_id for record in self._records.values()}
        self._prompts = [row for row in conversation.system_prompts.order_by("pk") if row.pk in prompts]
        tools = set().union(*self._tools_sent.values())
        self._tools = list(ToolDefinition.objects.filter(pk__in=tools).order_by("digest"))
        self._summary_at, self._fact_at, self._prompt_at, self._tool_at = (
            _numbered([row.pk for row in rows])
            for rows in (self._summaries, self._facts, self._prompts, self._tools)
        )

    def chat(self, selected: Turn | None, *, with_experiments: bool) -> Chat:
        conversation = self._conversation
        kept = ("title", "model", "options", "pinned", "archived", "created_at", "active_at")
        chat = Chat(
            **{name: getattr(conversation, name) for name in kept},
            id=str(_lasting_id(conversation)),
            system_prompt=conversation.system_prompt_text,
            instructions=conversation.setup.instructions,
            selected=self._ids.get(selected.id) if selected else None,
            turns=list(map(self._turn, self._turns)),
            labels=list(self._labels()),
            summaries=[
                ChatSummary(
                    last_turn=self._ids[row.last_turn_id],
                    text=row.text,
                    left_out=row.left_out,
                    written_by_user=row.written_by_user,
                )
                for row in self._summaries
            ],
            facts=[row.text for row in self._facts],
            system_prompts=[row.whole for row in self._prompts],
            tool_definitions=[ToolSpec.model_validate(row.definition) for row in self._tools],
            experiments=list(experiments_in(conversation, self._ids)) if with_experiments else [],
        )
        chat.findings.is_title_chosen = is_title_chosen(conversation)
        return chat

    def _labels(self) -> Iterator[ChatLabel]:
        ends = {label.turn_id: label.end_id for label in labels_in(self._conversation.id)}
        for row in self._conversation.labels.all():
            # One in the trash stays on its own turn.
            if tip := self._ids.get(ends.get(row.turn_id, row.turn_id)):
                turn = self._ids.get(row.turn_id)
                yield ChatLabel(
                    tip=tip, name=row.name, is_main=row.is_main, has_followed=turn != tip, turn=turn
                )

    def _turn(self, turn: Turn) -> ChatTurn:
        return ChatTurn(
            **{name: getattr(turn, name) for name in PLAIN_FIELDS},
            id=self._ids[turn.id],
            parent=self._ids.get(turn.parent_id),
            parts=turn.parts,
            status=Status(turn.status) if turn.is_finished else Status.STOPPED,
            model=turn.model,
            created_at=turn.created_at,
            finished_at=turn.finished_at,
            chosen_child=self._ids.get(turn.chosen_child_id),
            starts_branch=turn.starts_branch if self._is_whole else None,
            asked_from=self._ids.get(turn.asked_from_id),
            sources=self._sources[turn.id],
            fact=self._fact_at.get(turn.fact_id),
            setup=self._changes.get(turn.id),
            reworked=self._ids.get(turn.reworked_id, str(turn.reworked_id)) if turn.reworked_id else None,
            rewritten_from=self._ids.get(turn.rewritten_from_id),
            carried_from=self._ids.get(turn.copied_from_id) if turn.is_carried else None,
            cycles=turn.cycles,
            request=self._request(self._records[turn.id]) if turn.id in self._records else None,
        )

    def _request(self, record: RequestRecord) -> ChatRequest:
        return ChatRequest(
            history_version=record.history_version,
            capabilities=Capabilities.model_validate(record.capabilities.values),
            settings=record.settings.values,
            output_limits=record.output_limits,
            selection=record.selection,
            system_prompt=self._prompt_at.get(record.system_prompt_id),
            summary=self._summary_at.get(record.summary_id),
            summary_budget=record.summary_budget,
            facts=sorted(self._fact_at[fact] for fact in self._facts_sent[record.pk]),
            tools=sorted(self._tool_at[tool] for tool in self._tools_sent[record.pk]),
        )


def _lasting_id(conversation: Conversation) -> UUID:
    """Two conversations with one id in an export would be imported as one."""
    key = conversation.import_key
    return key if key and conversation_with_key(conversation.owner, key) == conversation else conversation.id


def _lasting_ids(turns: Sequence[Turn]) -> dict[UUID | None, str]:
    """An imported turn keeps its key, so that it is known again wherever the export goes."""
    ids: dict[UUID | None, str] = {}
    taken = set()
    for turn in turns:
        # A turn whose text changed between two imports is here twice.
        key = turn.import_key if turn.import_key and turn.import_key not in taken else turn.id
        taken.add(key)
        ids[turn.id] = str(key)
    return ids


def _lasting_id_elsewhere(conversation: Conversation, turn_id: UUID) -> str:
    """The id that a turn has in the export of its own whole conversation."""
    turn = access.own_turns(conversation.owner).filter(pk=turn_id).exclude(import_key=None).first()
    if turn is None:
        return str(turn_id)
    earlier = turn.conversation.turns.unpruned().filter(
        import_key=turn.import_key, sequence__lt=turn.sequence
    )
    return _lasting_ids([*earlier, turn])[turn.id]


def _linked(links: Any, column: str, records: QuerySet[RequestRecord]) -> dict[UUID, set[int]]:
    linked = defaultdict(set)
    for reply_id, row_id in links.objects.filter(requestrecord__in=records).values_list(
        "requestrecord", column
    ):
        linked[reply_id].add(row_id)
    return linked
