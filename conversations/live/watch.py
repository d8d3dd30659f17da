"""Works out what one tab must be sent, so that it equals a freshly loaded page."""

from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.template.loader import render_to_string
from django.utils import timezone
from pydantic import BaseModel, Field

from conversations.core.errors import Busy, NotFound
from conversations.core.reply import continues
from conversations.core.vocabulary import Role, Status
from conversations.live.reply import LiveReply
from conversations.models import Conversation, Turn, User
from conversations.presenters.columns import Columns
from conversations.presenters.outlook import Outlook, outlook_of
from conversations.presenters.pieces import shown_under
from conversations.presenters.surroundings import surroundings
from conversations.presenters.turns import TurnView, turn_views
from conversations.queries import access
from conversations.queries.attention import unread_shown
from conversations.queries.branches import is_an_end
from conversations.queries.carrying import can_be_followed, is_rewrite
from conversations.queries.catalogue import Catalogue
from conversations.queries.comparison import MOST_COLUMNS
from conversations.queries.outline import Outline, changes_since
from conversations.queries.paths import Step, steps_to
from conversations.queries.replays import replay_went_on_from
from conversations.queries.replies import whole_through


class WatchRequest(BaseModel):
    """Sent by a tab whenever its thread or its socket is new."""

    view: int
    """Echoed in every frame, so that the tab can drop those meant for a thread that it has left."""
    conversation: UUID | None = None
    end: UUID | None = None
    columns: list[UUID] = Field([], max_length=MOST_COLUMNS)
    """In place of an end, when several branches are shown side by side."""
    grid: UUID | None = None
    """An experiment, in place of either."""
    held: list[str] = []
    """The digests of the regions of that grid which it has."""
    revision: int = Field(0, ge=0, lt=2**63)
    follows: bool = False
    """It loads its thread again whenever its branch goes on below its end."""
    visible: bool = False
    """What it is sent has then been seen."""


@dataclass
class Changes:
    frames: list[dict[str, Any]] = field(default_factory=list)
    running: list[Turn] = field(default_factory=list)
    """The last turns of its paths, while they are being written. No other turn on a path can be."""
    seen: list[UUID] = field(default_factory=list)
    """The unread replies that it shows once it has the frames."""
    newly_running: dict[UUID, LiveReply] = field(default_factory=dict)
    """Those of the running replies that the tab must draw from their start."""
    moved: set[UUID] = field(default_factory=set)
    """Running replies that are now drawn elsewhere on the page, and so from their start."""
    rest: float = 0
    """Seconds to wait before reading again for an announcement."""
    is_partial: bool = False
    spares_the_list: bool = False
    """The tab is not to load its list of conversations again yet."""


class Watch:
    gathers_frames = False

    def __init__(self, request: WatchRequest) -> None:
        self.request = request
        self._revision = request.revision
        self._end_ids = request.columns or ([request.end] if request.end else [])
        self._is_gone = False
        self._running_ids: set[UUID] = set()
        self._labels: list[Any] | None = None

    def changes(self, user: User, followed: Collection[UUID] = ()) -> Changes:
        """`followed` are the running replies that the tab draws already."""
        # A read that fails part-way sends nothing, so nothing of it may count as sent.
        trial = copy(self)
        changes = trial._read(user)
        new = [each for each in changes.running if each.id not in followed or each.id in changes.moved]
        changes.newly_running = {each.id: trial._live_reply(each) for each in new}
        vars(self).update(vars(trial))
        return changes

    def _read(self, user: User) -> Changes:
        if self.request.conversation is None:
            return Changes()
        try:
            conversation = access.own_conversation(user, self.request.conversation)
            ends = access.turns_in(conversation, self._end_ids)
        except Busy:
            return Changes()
        except NotFound:
            return self._leave(user, self.request.conversation)
        # Turns are read after the revision, so a change in between is sent twice and never missed.
        frames = self._frames(conversation, ends) if conversation.revision > self._revision else []
        self._revision, self._is_gone = conversation.revision, False
        running = [end for end in ends if end.is_streaming]
        self._running_ids = {reply.id for reply in running}
        seen = unread_shown(conversation.id, self._end_ids) if self.request.visible else []
        return Changes(frames, running, seen)

    def _live_reply(self, reply: Turn) -> LiveReply:
        return LiveReply(whole_through(reply))

    def _leave(self, user: User, conversation_id: UUID) -> Changes:
        was_gone, self._is_gone = self._is_gone, True
        return Changes([] if was_gone else [self._gone(user, conversation_id)])

    def _gone(self, user: User, conversation_id: UUID) -> dict[str, Any]:
        left = user.conversations.filter(is_erased=False).exclude(temporary_until__lte=timezone.now())
        conversation = left.filter(pk=conversation_id).first()
        pruned = conversation and conversation.turns.in_trash().filter(pk__in=self._end_ids).first()
        context = {"conversation": conversation, "pruned": pruned, "back": self._end_ids}
        is_deleted = conversation is None or conversation.trashed_at is not None
        gone = "conversation" if is_deleted else "branch"
        return {"gone": gone, "content": render_to_string("trash/_gone.html", context)}

    def _frames(self, conversation: Conversation, ends: list[Turn]) -> list[dict[str, Any]]:
        outline = changes_since(conversation, self._revision)
        if outline is None or conversation.reshaped_revision > self._revision:
            return [{"reload": conversation.revision}]
        rows = outline.rows
        if self._has_only_first_words(outline):
            return [{"grew": False, **vars(outline)}]
        grew = not all(map(is_an_end, ends)) if ends else conversation.turn_count > 0
        if grew and self.request.follows:
            return [{"grew": True, "by_replay": any(map(replay_went_on_from, ends)), **vars(outline)}]
        if len(ends) > 1:
            columns = Columns(conversation, ends)
            paths = [(column.place.path, column.outlook) for column in columns.each]
            context = surroundings(conversation, None) | {"columns": columns}
        else:
            path = steps_to(ends[0].id if ends else None)
            paths = [(path, outlook_of(conversation, path, Catalogue()))]
            context = surroundings(conversation, ends[0] if ends else None, is_fork=grew) | {
                "outlook": paths[0][1]
            }
        summary = {
            "content": render_to_string("live/conversation.html", context),
            "cut": " ".join(outlook.cut_signature for _, outlook in paths),
            "grew": grew,
            **vars(outline),
        }
        # What a rewritten take offers to keep is on another branch, which any change may have reached.
        offering = {
            end.id for end, (path, _) in zip(ends, paths, strict=False) if _may_offer_the_rest(end, path)
        }
        # A note calls its source by that branch's name, which can move on anywhere in the tree.
        is_renamed, self._labels = outline.labels != self._labels, outline.labels
        notes = {step.id for path, _ in paths if is_renamed for step in path if step.role == Role.NOTE}
        views = _stale_views(conversation, paths, {row.parent_id for row in rows}, offering | notes)
        return [*({"content": render_to_string("live/turn.html", {"view": view})} for view in views), summary]

    def _has_only_first_words(self, outline: Outline) -> bool:
        """Those of a reply that is being written are shown on the map alone."""
        if outline.revision != self._revision + 1 or len(outline.rows) != 1:
            return False
        [row] = outline.rows
        return row.status == Status.STREAMING and row.id in self._running_ids


def _may_offer_the_rest(end: Turn, path: list[Step]) -> bool:
    has_pieces = len(path) > 1 and continues(path[-2], path[-1])
    return can_be_followed(end) and any(map(is_rewrite, whole_through(end).pieces if has_pieces else [end]))


def _stale_views(
    conversation: Conversation,
    paths: list[tuple[list[Step], Outlook]],
    parents: set[UUID | None],
    also: set[UUID],
) -> Iterator[TurnView]:
    """A turn is shown again if it changed, or if a sibling did, which changes its pager."""
    done: set[UUID] = set()
    for path, outlook in paths:
        changed = [(depth, step) for depth, step in enumerate(path) if step.parent_id in parents]
        stale = {each for depth, step in changed for each in (step.id, shown_under(path, depth))}
        # A note names a source by its first turn, which forks from the path above the note.
        stale |= {step.id for step in path[changed[0][0] :] if step.role == Role.NOTE} if changed else set()
        stale |= {step.id for step in path if step.id in also}
        stale -= done
        done |= stale
        yield from turn_views(conversation.id, list(stale), outlook)
