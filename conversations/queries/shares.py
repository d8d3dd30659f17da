"""What a shared link shows. Its page, its files and a reader's copy all come from here."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone

from conversations.core.errors import NotFound
from conversations.core.parts import File, Text
from conversations.formats.chats.chat import Chat, ChatTurn
from conversations.models import Share, Turn
from conversations.queries.access import NO_SHARE, file_of
from conversations.queries.paths import ids_to, path_to


class SharedTree:
    """A turn that its owner has since pruned is left out, with all below it."""

    def __init__(self, share: Share) -> None:
        self.share = share
        turns = (
            Turn.objects.filter(conversation=share.conversation_id)
            if share.whole_tree
            else path_to(share.end_id)
        )
        self._turns = turns.unpruned().filter(sequence__lte=share.last_sequence).order_by("sequence")
        hidden = set(share.hidden_sequences)
        self.parents: dict[UUID, UUID | None] = {}
        self.children: dict[UUID | None, list[UUID]] = defaultdict(list)
        for turn_id, parent_id, sequence in self._turns.values_list("id", "parent_id", "sequence"):
            if sequence not in hidden:
                self.parents[turn_id] = parent_id
                self.children[parent_id].append(turn_id)
        if not self.parents:
            raise NotFound(NO_SHARE)

    def path_through(self, turn_id: UUID | None) -> list[UUID]:
        """Below that turn it keeps to the branch that was shared, or else takes the latest."""
        self._check(turn_id)
        path, preferred = ids_to(turn_id), set(ids_to(self.share.end_id))
        while below := self.children.get(path[-1] if path else None):
            path.append(next((child for child in below if child in preferred), below[-1]))
        return path

    def turns(self, turn_ids: Sequence[UUID]) -> list[ChatTurn]:
        return list(map(_public, Turn.objects.filter(pk__in=turn_ids).order_by("depth")))

    def file(self, turn_id: UUID, sha256: str) -> File:
        self._check(turn_id)
        return file_of(Turn.objects.get(pk=turn_id), sha256)

    def as_chat(self, turn_id: UUID | None) -> Chat:
        return Chat(
            id=self.share.token,
            title=self.share.title,
            selected=str(self.path_through(turn_id)[-1]),
            turns=[_public(turn) for turn in self._turns if turn.id in self.parents],
            created_at=timezone.now(),
            active_at=timezone.now(),
        )

    def _check(self, turn_id: UUID | None) -> None:
        if turn_id and turn_id not in self.parents:
            raise NotFound(NO_SHARE)


def _public(turn: Turn) -> ChatTurn:
    """Text and files alone. Reasoning can repeat the system prompt, and a tool can read other branches."""
    said = [Text(text=part.text) for part in turn.parts if isinstance(part, Text)]
    return ChatTurn.model_validate(
        {
            "id": str(turn.id),
            "parent": str(turn.parent_id) if turn.parent_id else None,
            "role": turn.role,
            "status": turn.status,
            "parts": [*turn.files, *said],
            # Without its connection, so that the copy goes on with the reader's own model.
            "model": turn.model.rpartition("/")[2],
            "redaction": turn.redaction,
            "written_by_user": turn.written_by_user,
            "created_at": turn.created_at,
        }
    )
