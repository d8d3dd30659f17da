"""Redact: the one exception to unchanging turns. It removes a turn's content from wherever it has gone."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction

from conversations.actions import audit, limits
from conversations.actions.changes import leave_no_trace, raise_revision, touch_sidebar
from conversations.actions.files import attach_files, remove_unused_files
from conversations.actions.redaction_records import blank_searches, scrub_records
from conversations.actions.replays import stop_replays
from conversations.actions.replies import stop_replies
from conversations.core.errors import Invalid
from conversations.core.parts import Text, dump_parts
from conversations.core.scrubbing import MARK, SHORTEST_PHRASE, STUB, Scrubber, is_distinctive
from conversations.core.text import as_quotation
from conversations.core.tokens import turn_tokens
from conversations.core.vocabulary import Redaction
from conversations.models import Attachment, Conversation, StoredFile, Turn, Upload, User
from conversations.queries.review import reviewable_turn
from conversations.queries.traces import with_copies, with_copies_and_notes
from conversations.rendering.preview import gist_of, preview
from conversations.search.index import forget_turns, index_turns, searchable_text


@dataclass(frozen=True)
class Redacted:
    stubs: int
    scrubbed: int
    """Other turns that repeated the words, or had the same file."""


@transaction.atomic
def redact(reviewer: User, turn_id: UUID, words: Sequence[str] = ()) -> Redacted:
    """`words` are also taken out of everything else in the conversations that it reaches."""
    turn = reviewable_turn(reviewer, turn_id)
    for phrase in words:
        limits.check_text(phrase, "list of words")
        if len(phrase) < SHORTEST_PHRASE:
            raise Invalid(
                f"Each line needs at least {SHORTEST_PHRASE} characters, or it would match too much."
            )
    sweep = _Sweep(turn, words)
    while sweep.pending:
        conversation = Conversation.objects.get(pk=sweep.pending.pop())
        if sweep.clean(conversation):
            own_id = turn.id if conversation.id == turn.conversation_id else None
            audit.record(reviewer, audit.Action.REDACTED, conversation, own_id)
    remove_unused_files(list(sweep.file_hashes))
    blank_searches(sweep.scrubber, words)
    leave_no_trace()
    return Redacted(len(sweep.stub_ids), sweep.scrubbed_count)


class _Sweep:
    """Goes from conversation to conversation, for as long as what it changes has copies or shares a file."""

    def __init__(self, turn: Turn, words: Sequence[str]) -> None:
        stubs = with_copies_and_notes(turn)
        self.stub_ids = set(stubs)
        self.pending = {stub.conversation_id for stub in stubs.values()}
        self.file_hashes = {file.sha256 for stub in stubs.values() for file in stub.files}
        self._file_names = {file.name for stub in stubs.values() for file in stub.files}
        whole = [turn.text.strip()] if is_distinctive(turn.text.strip()) and turn.text != STUB else []
        self.scrubber = Scrubber([*words, *whole], self.file_hashes)
        self.scrubbed_count = 0
        self._cleaned: set[UUID] = set()

    def clean(self, conversation: Conversation) -> bool:
        self._cleaned.add(conversation.id)
        touch_sidebar(conversation.owner_id)
        revision = raise_revision(conversation.id)
        # A reply under way was sent the words, and could write them after this.
        stop_replays(conversation.replays.all())
        stop_replies(conversation.turns.all(), revision, at_once=True)
        files = StoredFile.objects.filter(attachments__turn__conversation=conversation)
        self.file_hashes.update(file.sha256 for file in files.iterator() if self.scrubber.finds(file.text))
        changed = [turn for turn in conversation.turns.iterator() if self._rewrite(turn)]
        # An import is known by having the same words, so look while the stored turns still have theirs.
        originals = Turn.objects.in_bulk([turn.id for turn in changed]).values()
        reached = {copy.conversation_id for turn in originals for copy in with_copies(turn).values()}
        for turn in changed:
            _store(turn, revision)
        self.scrubbed_count += sum(turn.id not in self.stub_ids for turn in changed)
        retitle = any(self._may_have_titled(conversation, turn) for turn in originals)
        scrub_records(conversation, changed, self.scrubber, retitle=retitle)
        Upload.objects.filter(user=conversation.owner_id, file__in=self.file_hashes).delete()
        same_file = Attachment.objects.filter(
            file__in=self.file_hashes, turn__conversation__owner=conversation.owner_id
        )
        self.pending |= {*reached, *same_file.values_list("turn__conversation", flat=True)} - self._cleaned
        return bool(changed)

    def _may_have_titled(self, conversation: Conversation, original: Turn) -> bool:
        """A title is made from the first exchange, and may cut the words short or put them differently."""
        # Imports' and scripts' titles count as the user's too, so those stay only if no words were removed.
        is_chosen = conversation.title_source == Conversation.TitleSource.USER
        said_it = original.id in self.stub_ids or self.scrubber.finds(searchable_text(original.parts))
        return original.depth <= 1 and (said_it or not is_chosen)

    def _rewrite(self, turn: Turn) -> bool:
        """False if it has nothing to remove."""
        parts = turn.parts
        before = parts, turn.notices, turn.error
        if turn.id in self.stub_ids:
            turn.stored_parts, turn.redaction = dump_parts([Text(text=STUB)]), Redaction.WHOLE
            turn.quote, turn.notices, turn.approvals = "", [], {}
            turn.error = turn.error and MARK
            turn.provider_finish_reason = self.scrubber.text(turn.provider_finish_reason)
            return True
        if turn.quote and turn.parent_id in self.stub_ids:
            parts = [*turn.files, Text(text=as_quotation(MARK) + turn.text_after_quote)]
            turn.quote = MARK
        turn.stored_parts = dump_parts(self.scrubber.parts(parts))
        turn.quote, turn.error = self.scrubber.text(turn.quote), self.scrubber.text(turn.error)
        turn.provider_finish_reason = self.scrubber.text(turn.provider_finish_reason)
        turn.notices = [
            self.scrubber.text(notice)
            for notice in turn.notices
            if not any(name in notice for name in self._file_names)
        ]
        after = turn.parts, turn.notices, turn.error
        if after[0] != before[0]:
            turn.redaction = turn.redaction or Redaction.WORDS
        return after != before


def _store(turn: Turn, revision: int) -> None:
    turn.preview, turn.tokens = preview(gist_of(turn.parts, turn.quote)), turn_tokens(turn.parts)
    turn.revision = revision
    turn.save()
    turn.attachments.all().delete()
    attach_files([turn])
    forget_turns(Turn.objects.filter(pk=turn.pk))
    if turn.redaction != Redaction.WHOLE:
        index_turns([turn])
