"""An experiment replays one branch's prompts under several variants. Its columns are ordinary branches.

Only a cell is erased with its turn. Other ids of turns outlive them, so that the rest of the grid stands.
"""

import uuid
from typing import Any

from django.db import models
from django.utils import timezone

from conversations.core.experiments import NAME_LENGTH, Progress
from conversations.core.setup_change import Change
from conversations.models.conversations import MODEL_NAME_LENGTH, Conversation
from conversations.models.setups import HoldsChange, change_from
from conversations.models.turns import Turn


class Experiment(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="experiments")
    # Blank until its person gives it one.
    name = models.CharField(max_length=NAME_LENGTH, blank=True)
    # The turn that all its columns hang from. None if each starts at a root.
    base_id = models.UUIDField(null=True)
    # The end of the branch that its prompts came from.
    source_id = models.UUIDField(null=True)
    is_blind = models.BooleanField(default=False)
    # Decides each row's blind order, so it never leaves the server.
    seed = models.UUIDField(default=uuid.uuid4)
    # Stands for its id in the file that it came from.
    import_key = models.UUIDField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Experiment {self.pk}"


class Variant(HoldsChange):
    """A column. Its whole state is here, so any process can take its next step."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="variants")
    # Orders the columns. Removing one leaves a gap.
    position = models.PositiveIntegerField()
    name = models.CharField(max_length=NAME_LENGTH)
    model = models.CharField(max_length=MODEL_NAME_LENGTH)
    # The conversation's setup when it was added, stored as its own change is.
    usual_system_prompt = models.TextField(blank=True)
    usual_stored_values = models.JSONField(default=dict)
    status = models.CharField(
        max_length=16,
        choices=[(each.value, each.value) for each in Progress],
        default=Progress.RUNNING.value,
        db_index=True,
    )
    # Its latest reply.
    tip_id = models.UUIDField(null=True)
    # Its next step is to make up for a reply that broke off or is gone.
    must_ask_again = models.BooleanField(default=False)
    # Why its next call could not be made.
    error = models.TextField(blank=True)
    import_key = models.UUIDField(null=True)

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return f"Variant {self.pk}"

    @classmethod
    def columns_for_usual(cls, usual: Change) -> dict[str, Any]:
        return {f"usual_{name}": value for name, value in cls.columns_for(usual).items()}

    @property
    def usual(self) -> Change:
        """It stands in for the conversation's setup, whatever has become of that."""
        return change_from(self.usual_system_prompt, self.usual_stored_values)


class ExperimentRow(HoldsChange):
    """What each column is sent before one reply. Its change is the one that the source made there."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="rows")
    position = models.PositiveIntegerField()
    # The prompts and notes to copy, and the positions among them of those that are left out.
    turn_ids = models.JSONField(default=list)
    left_out = models.JSONField(default=list)
    # The pieces of the source's reply whose pins each new reply keeps.
    pinned_ids = models.JSONField(default=list)
    # A message that was added later, until every column has it as a turn.
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["experiment", "position"], name="one_row_per_position")
        ]

    def __str__(self) -> str:
        return f"Row {self.pk}"


class Cell(models.Model):
    """The reply that a variant gave in a row. Takes that are made in the chat are no part of the grid."""

    reply = models.OneToOneField(Turn, models.DO_NOTHING, primary_key=True, related_name="cell")
    variant = models.ForeignKey(Variant, models.CASCADE, related_name="cells", db_index=False)
    row = models.PositiveIntegerField()
    # Its column's copies of the row's turns, and the turn that the first of them hangs from.
    turn_ids = models.JSONField()
    follows_id = models.UUIDField(null=True)
    is_picked = models.BooleanField(default=False)
    # It was picked before the blind judging that is going on, so showing that would tell its column.
    is_pick_withheld = models.BooleanField(default=False)
    # It stands in for a call that a restart cut off, which is done only once unasked.
    is_second_try = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["variant", "row"], name="one_cell_per_row")]

    def __str__(self) -> str:
        return f"Cell {self.pk}"

    @property
    def shows_pick(self) -> bool:
        return self.is_picked and not self.is_pick_withheld
