"""Turns a conversation that was read into rows, doing the slow work before any lock is taken."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple
from uuid import UUID, uuid4

from conversations.actions.files import attach_files
from conversations.core.batches import batches
from conversations.core.branches import Node, branch_ids, carriers, ends_added
from conversations.core.parts import dump_parts
from conversations.core.takes import branches_added
from conversations.core.tokens import turn_tokens
from conversations.core.vocabulary import Role
from conversations.db.bulk import insert_all
from conversations.formats.chats.chat import ChatTurn, Found
from conversations.models import Conversation, PruneBatch, SearchEntry, Turn
from conversations.models.conversations import MODEL_NAME_LENGTH
from conversations.queries.branches import carrier_below, counted_ends
from conversations.queries.known_turns import key_of
from conversations.queries.snapshots import PLAIN_FIELDS
from conversations.queries.takes import turns_around
from conversations.rendering.preview import gist_of, preview_of
from conversations.search.index import entries_for


class Position(NamedTuple):
    id: UUID
    depth: int


@dataclass(frozen=True)
class Batch:
    turns: list[Turn]
    entries: list[SearchEntry]

    def save(self) -> None:
        insert_all(self.turns)
        SearchEntry.objects.bulk_create(self.entries)
        attach_files(self.turns)


class Graft:
    """Where each of a chat's turns goes in a conversation that already has the `known` ones."""

    def __init__(
        self,
        conversation_id: UUID,
        found: Found,
        known: Mapping[str, Turn],
        *,
        is_copy: bool = False,
        left_out: Container[str] = (),
    ) -> None:
        self.chat, self._is_native, self._is_copy = found.chat, found.is_native, is_copy
        self.new = [turn for turn in self.chat.turns if turn.id not in known and turn.id not in left_out]
        self.groups = list(batches(self.new, lambda turn: turn_tokens(turn.parts)))
        self.positions = {source_id: Position(turn.id, turn.depth) for source_id, turn in known.items()}
        for turn in self.new:
            depth = 0 if turn.parent is None else self.positions[turn.parent].depth + 1
            self.positions[turn.id] = Position(uuid4(), depth)
        self._choices = self._choose()
        self._find_branches(conversation_id, known)

    @property
    def is_small(self) -> bool:
        return len(self.groups) <= 1

    def id_of(self, source_id: str | None) -> UUID | None:
        return None if source_id is None else self.positions[source_id].id

    def id_or_key_of(self, source_id: str) -> UUID:
        """For a turn that the file may lack."""
        return self.positions[source_id].id if source_id in self.positions else key_of(source_id)

    def choice_below(self, source_id: str | None) -> UUID | None:
        """The new child that a turn opens on. Below None are the roots."""
        return self.id_of(self._choices.get(source_id))

    def batches(self, conversation: Conversation, arriving: PruneBatch | None = None) -> Iterator[Batch]:
        sequences = count(conversation.last_sequence + 1)
        for some in self.groups:
            turns = [self._row(conversation, turn, next(sequences), arriving) for turn in some]
            yield Batch(turns, entries_for(turns))

    def _find_branches(self, conversation_id: UUID, known: Mapping[str, Turn]) -> None:
        nodes = [
            Node(
                self.positions[turn.id].id,
                self.id_of(turn.parent),
                bool(turn.quote),
                turn.role == Role.ASSISTANT,
            )
            for turn in self.new
        ]
        if all(turn.starts_branch is not None for turn in self.new):
            stated = (node for node, turn in zip(nodes, self.new, strict=True) if not turn.starts_branch)
            carrying = {node.parent_id: node.id for node in stated if node.parent_id}
        else:
            labels = sorted(self.chat.labels, key=lambda label: label.is_main)
            marked = (each for each in labels if each.tip in self.positions and each.tip not in known)
            carrying = carriers(nodes, {self.positions[each.tip].id: each.is_main for each in marked})
        forks = {known[turn.parent] for turn in self.new if turn.parent and turn.parent in known}
        for fork in filter(carrier_below, forks):
            carrying.pop(fork.id, None)
        self._branch_ids = branch_ids(nodes, carrying, {fork.id: fork.branch_id for fork in forks})
        self.ends_added = ends_added(nodes, counted_ends(fork.id for fork in forks))
        self.branches_added = branches_added(turns_around(conversation_id, nodes), nodes)

    def _choose(self) -> dict[str | None, str]:
        """The way to the selected leaf, or else the child that the file chose, or else the latest."""
        parents = {turn.id: turn.parent for turn in self.new}
        choices = {turn.parent: turn.id for turn in self.new}
        for turn in self.chat.turns:
            if turn.chosen_child and parents.get(turn.chosen_child) == turn.id:
                choices[turn.id] = turn.chosen_child
        step = self.chat.selected
        if step in parents:
            choices.pop(step, None)
        while step in parents:
            choices[parents[step]] = step
            step = parents[step]
        return choices

    def _row(
        self, conversation: Conversation, turn: ChatTurn, sequence: int, arriving: PruneBatch | None
    ) -> Turn:
        created_at = turn.created_at or conversation.created_at
        # Another app's name must not be taken for one of this site's connections.
        model = turn.model if self._is_native else turn.model.replace("/", ":")
        carried_from = turn.carried_from if turn.carried_from in self.positions else None
        rewritten_from = turn.rewritten_from if turn.rewritten_from in self.positions else None
        return Turn(
            **self.positions[turn.id]._asdict(),
            **{name: getattr(turn, name) for name in PLAIN_FIELDS},
            import_key=None if self._is_copy else key_of(turn.id),
            copied_from_id=key_of(turn.id) if self._is_copy else self.id_of(carried_from),
            conversation=conversation,
            prune_batch=arriving,
            status=turn.status,
            parent_id=self.id_of(turn.parent),
            branch_id=self._branch_ids[self.positions[turn.id].id],
            asked_from_id=self.id_of(turn.asked_from) if turn.asked_from in self.positions else None,
            reworked_id=self.id_or_key_of(turn.reworked) if turn.reworked else None,
            rewritten_from_id=self.id_of(rewritten_from),
            sequence=sequence,
            revision=conversation.revision,
            chosen_child_id=self.choice_below(turn.id),
            stored_parts=dump_parts(turn.parts),
            preview=preview_of(turn.role, gist_of(turn.parts, turn.quote)),
            tokens=turn_tokens(turn.parts),
            model=model[:MODEL_NAME_LENGTH],
            stored_cycles=[cycle.stored() for cycle in turn.cycles],
            created_at=created_at,
            finished_at=turn.finished_at or created_at,
        )
