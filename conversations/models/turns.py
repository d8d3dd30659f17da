import uuid
from collections.abc import Sequence

from django.db import models
from django.urls import reverse
from django.utils import timezone

from conversations.core.parts import (
    File,
    Part,
    ToolCall,
    ToolResult,
    files_of,
    load_parts,
    open_calls,
    text_of,
)
from conversations.core.setup_change import NO_CHANGE, Change
from conversations.core.text import as_quotation
from conversations.core.usage import Cycle, Usage, total_usage
from conversations.core.vocabulary import UNFINISHED, Rating, Redaction, Role, Status, names_a_connection
from conversations.models.conversations import MODEL_NAME_LENGTH, Conversation


class PruneBatch(models.Model):
    """Turns that leave the tree or join it together.

    Marking them can take many transactions, but one write to `stage` shows or hides them all.
    """

    class Stage(models.TextChoices):
        MARKING = "marking"
        TRASHED = "trashed"
        UNMARKING = "unmarking"
        ARRIVING = "arriving"
        ERASED = "erased"

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="prune_batches")
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.TRASHED, db_index=True)
    # For Undo: each label that the prune moved, with the turns that it was moved from and to.
    moved_labels = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Prune batch {self.pk}"


IN_THE_TREE = (PruneBatch.Stage.MARKING, PruneBatch.Stage.UNMARKING)


def is_unpruned(path: str = "") -> models.Q:
    """For a turn, or with a path such as `tip__`, for a row that names one."""
    return _unmarked_or_at(IN_THE_TREE, path)


def is_present(path: str = "") -> models.Q:
    """In the tree or in the trash, and so neither erased nor still arriving."""
    return _unmarked_or_at((*IN_THE_TREE, PruneBatch.Stage.TRASHED), path)


def _unmarked_or_at(stages: Sequence[str], path: str) -> models.Q:
    batches = PruneBatch.objects.filter(stage__in=stages)
    return models.Q(**{f"{path}prune_batch": None}) | models.Q(**{f"{path}prune_batch__in": batches})


class TurnQuerySet(models.QuerySet["Turn"]):
    def unpruned(self) -> "TurnQuerySet":
        return self.filter(is_unpruned())

    def in_trash(self) -> "TurnQuerySet":
        return self.filter(prune_batch__stage=PruneBatch.Stage.TRASHED)

    def present(self) -> "TurnQuerySet":
        return self.filter(is_present())

    def unfinished(self) -> "TurnQuerySet":
        # Through an index of the site's few, since SQLite would otherwise read a whole conversation.
        few = Turn.objects.exclude(status=Status.COMPLETE).filter(status__in=UNFINISHED)
        return self.filter(pk__in=list(few.values_list("pk", flat=True)))


class Turn(models.Model):
    """Nothing cascades to or from a turn: Django would walk a deep tree recursively, row by row."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, models.DO_NOTHING, related_name="turns", db_index=False)
    parent = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="children")
    # Orders siblings. Times cannot, as imported ones are unreliable.
    sequence = models.PositiveIntegerField()
    depth = models.PositiveIntegerField()
    # The conversation's revision when this turn last changed.
    revision = models.PositiveBigIntegerField()
    # The id of the turn that starts its branch. See core/branches.py.
    branch_id = models.UUIDField()
    # The child that was last opened, which may since have been pruned.
    chosen_child_id = models.UUIDField(null=True)

    role = models.CharField(max_length=16, choices=[(role.value, role.value) for role in Role])
    status = models.CharField(max_length=16, choices=[(status.value, status.value) for status in Status])
    stored_parts = models.JSONField(default=list)
    # Lets the map list a whole tree without reading its parts.
    preview = models.TextField(blank=True)
    # An estimate, which lets a request be planned without reading the path's parts.
    tokens = models.PositiveIntegerField(default=0)
    # An assistant turn whose words a person typed.
    written_by_user = models.BooleanField(default=False)
    # The id outlives the original, so that a redaction can still follow a chain of copies.
    copied_from = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, db_constraint=False, related_name="copies"
    )
    # Stands for its id in the file that it came from.
    import_key = models.UUIDField(null=True)
    prune_batch = models.ForeignKey(
        PruneBatch, models.DO_NOTHING, null=True, related_name="turns", db_index=False
    )

    # On a side question: the passage of its parent that it asks about, and which of its occurrences.
    quote = models.TextField(blank=True)
    quote_occurrence = models.PositiveIntegerField(default=0)
    # The end of the path that was open when it was asked.
    asked_from_id = models.UUIDField(null=True)

    rating = models.CharField(max_length=8, blank=True, choices=[(each.value, each.value) for each in Rating])
    redaction = models.CharField(
        max_length=8, blank=True, choices=[(each.value, each.value) for each in Redaction]
    )

    starred = models.BooleanField(default=False)
    pinned = models.BooleanField(default=False)
    left_out = models.BooleanField(default=False)
    fact = models.ForeignKey("Fact", models.DO_NOTHING, null=True, related_name="+")

    # Nearly always on a reply. A turn that was added without one holds it for the replies to come.
    setup_change = models.ForeignKey(
        "SetupChange", models.DO_NOTHING, null=True, related_name="+", db_index=False
    )
    # What this take was asked to do differently. No later reply is sent it.
    instruction = models.TextField(blank=True, default="", db_default="")
    # The words of the reply that the instruction is about, which may be erased, or left behind by a split.
    reworked_text = models.TextField(blank=True, default="", db_default="")
    # Its first piece, so that a redaction of it reaches those words.
    reworked_id = models.UUIDField(null=True)
    # The take that it was edited from, or cut from.
    rewritten_from_id = models.UUIDField(null=True)
    # It was written before an edit above it, and copied below that edit.
    is_carried = models.BooleanField(default=False, db_default=False)

    model = models.CharField(max_length=MODEL_NAME_LENGTH, blank=True)
    # Sentences on what the model could not be given.
    notices = models.JSONField(default=list)
    # The user's decisions, by tool call id.
    approvals = models.JSONField(default=dict)
    # The names of the tools that the script which asked for this reply runs itself.
    client_tools = models.JSONField(default=list)
    stored_cycles = models.JSONField(default=list)
    finish_reason = models.CharField(max_length=32, blank=True)
    provider_finish_reason = models.TextField(blank=True)
    error = models.TextField(blank=True)
    error_kind = models.CharField(max_length=32, blank=True)
    # The process that may write to this reply, and until when.
    lease_owner = models.CharField(max_length=32, blank=True)
    lease_expires_at = models.DateTimeField(null=True)
    stop_requested = models.BooleanField(default=False)

    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    objects = TurnQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["conversation", "sequence"], name="one_turn_per_sequence")
        ]
        indexes = [
            models.Index(fields=["conversation", "revision"], name="turn_changes"),
            models.Index(fields=["conversation", "depth"], name="turn_depth"),
            models.Index(fields=["branch_id", "depth"], name="turn_branch"),
            # Partial, or SQLite would pick them to find the unpruned or unleased turns, which is all of them.
            models.Index(
                fields=["prune_batch"], condition=models.Q(prune_batch__isnull=False), name="turn_pruned"
            ),
            models.Index(
                fields=["lease_expires_at"],
                condition=models.Q(lease_expires_at__isnull=False),
                name="turn_leased",
            ),
            models.Index(
                fields=["import_key"], condition=models.Q(import_key__isnull=False), name="turn_imported"
            ),
            models.Index(
                fields=["setup_change"], condition=models.Q(setup_change__isnull=False), name="turn_set_up"
            ),
            models.Index(fields=["conversation"], condition=models.Q(starred=True), name="turn_starred"),
            # For the reviewers' filters.
            models.Index(fields=["model", "conversation"], condition=~models.Q(model=""), name="turn_model"),
            models.Index(
                fields=["rating", "conversation"], condition=~models.Q(rating=""), name="turn_rated"
            ),
            models.Index(
                fields=["status", "conversation"], condition=~models.Q(status="complete"), name="turn_problem"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.role} turn {self.id}"

    def get_absolute_url(self) -> str:
        return reverse("turn", args=[self.conversation_id, self.id])

    @property
    def parts(self) -> list[Part]:
        return load_parts(self.stored_parts)

    @property
    def text(self) -> str:
        return text_of(self.parts)

    @property
    def text_after_quote(self) -> str:
        return self.text.removeprefix(as_quotation(self.quote)) if self.quote else self.text

    @property
    def files(self) -> list[File]:
        return files_of(self.parts)

    @property
    def change(self) -> Change:
        """To the setup, from this turn on."""
        return self.setup_change.change if self.setup_change else NO_CHANGE

    @property
    def models_to_ask(self) -> list[str]:
        """Its own model, if that is one of this site's."""
        return [self.model] if names_a_connection(self.model) else []

    @property
    def is_edited_reply(self) -> bool:
        """A person changed a model's words, and did not write it from nothing."""
        return self.written_by_user and bool(self.model)

    @property
    def has_tool_results(self) -> bool:
        return any(isinstance(part, ToolResult) for part in self.parts)

    @property
    def calls_to_approve(self) -> list[ToolCall]:
        undecided = (call for call in self._waiting_calls if call.id not in self.approvals)
        return [call for call in undecided if call.name not in self.client_tools]

    @property
    def calls_to_run(self) -> list[ToolCall]:
        """Those that wait for a result from the client."""
        return [call for call in self._waiting_calls if call.name in self.client_tools]

    @property
    def _waiting_calls(self) -> list[ToolCall]:
        return open_calls(self.parts) if self.status == Status.WAITING else []

    @property
    def starts_branch(self) -> bool:
        return self.branch_id == self.id

    @property
    def is_in_trash(self) -> bool:
        return self.prune_batch is not None and self.prune_batch.stage == PruneBatch.Stage.TRASHED

    @property
    def is_streaming(self) -> bool:
        return self.status == Status.STREAMING

    @property
    def is_finished(self) -> bool:
        return self.status not in UNFINISHED

    @property
    def cycles(self) -> list[Cycle]:
        return [Cycle.model_validate(cycle) for cycle in self.stored_cycles]

    @property
    def usage(self) -> Usage:
        return total_usage([cycle.usage for cycle in self.cycles])
