"""Works out what a tab that shows an experiment must be sent."""

import time
from uuid import UUID

from conversations.core.errors import Busy, NotFound
from conversations.core.experiments import Progress
from conversations.core.reply import Whole
from conversations.live.blind import BlindReply
from conversations.live.reply import LiveReply
from conversations.live.watch import Changes, Watch, WatchRequest
from conversations.models import Experiment, Turn, User
from conversations.presenters.grid.page import GridPage
from conversations.presenters.grid.regions import Drawing
from conversations.queries import access
from conversations.queries.attention import unread_in
from conversations.queries.grid_cells import Remembered
from conversations.queries.grid_values import GridCell
from conversations.queries.grids import grid_of

# Each of a run's replies changes the conversation three times. Reading for every one would slow the run.
_LEAST_REST_SECONDS, _MOST_REST_SECONDS, _TIMES_THE_WORK = 0.1, 1.5, 8
# The same goes for loading the list of conversations.
_LIST_SECONDS = 2.5


class GridWatch(Watch):
    gathers_frames = True

    def __init__(self, request: WatchRequest) -> None:
        super().__init__(request)
        self._remembered = Remembered()
        self._drawing: Drawing | None = None
        self._running: dict[UUID, tuple[str, GridCell]] = {}
        """By reply, with the id of its place on the page."""
        self._is_running = False
        self._listed_at = 0.0

    def _read(self, user: User) -> Changes:
        started = time.thread_time()
        try:
            changes = self._changes(user)
        except Busy:
            return Changes()
        if self._is_running:
            earned = (time.thread_time() - started) * _TIMES_THE_WORK
            changes.rest = min(_MOST_REST_SECONDS, max(_LEAST_REST_SECONDS, earned))
        changes.spares_the_list = self._is_running and time.monotonic() < self._listed_at + _LIST_SECONDS
        if not changes.spares_the_list:
            self._listed_at = time.monotonic()
        return changes

    def _live_reply(self, reply: Turn) -> LiveReply:
        _, cell = self._running[reply.id]
        if cell.reply:
            return LiveReply(Whole([*cell.reply.pieces[:-1], reply]))
        return BlindReply(reply, cell.key, cell.text.removesuffix(cell.live.text if cell.live else ""))

    def _changes(self, user: User) -> Changes:
        if not (self.request.conversation and self.request.grid):
            return Changes()
        try:
            conversation = access.own_conversation(user, self.request.conversation)
        except NotFound:
            return self._leave(user, self.request.conversation)
        if not (experiment := conversation.experiments.filter(pk=self.request.grid).first()):
            return Changes([{"gone": "experiment"}])
        changes = Changes()
        # The grid is read after the revision, so a change in between is read twice and never missed.
        if not self._drawing or self._drawing.is_partial or conversation.revision != self._revision:
            self._draw(experiment, changes)
            changes.running = [cell.live for _, cell in self._running.values() if cell.live]
        elif self._running:
            running = Turn.objects.filter(pk__in=self._running)
            changes.running = [reply for reply in running if reply.is_streaming]
        self._revision, self._is_gone = conversation.revision, False
        if self.request.visible and not self._is_running:
            unread = unread_in(conversation.id).filter(reply__cell__variant__experiment=experiment)
            changes.seen = list(unread.values_list("reply", flat=True))
        return changes

    def _draw(self, experiment: Experiment, changes: Changes) -> None:
        page = GridPage(grid_of(experiment, self._remembered))
        regions = list(page.regions.values())
        if self._drawing:
            self._drawing = self._drawing.copy()
        else:
            self._drawing = Drawing()
            self._drawing.assume(regions, set(self.request.held))
        changes.frames = [{"content": swap} for swap in self._drawing.changes(regions)]
        changes.is_partial = self._drawing.is_partial
        before, self._is_running = self._running, page.grid.status == Progress.RUNNING
        self._running = {
            cell.live.id: (page.cell_id(row.number, at), cell)
            for row in page.grid.rows
            for at, cell in enumerate(row.cells)
            if cell.live and cell.live.is_streaming
        }
        changes.moved = {
            key for key in before.keys() & self._running if before[key][0] != self._running[key][0]
        }
