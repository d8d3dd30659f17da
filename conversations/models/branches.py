"""What ties the branches of a tree together, beside its parent links."""

from django.db import models
from django.utils import timezone

from conversations.models.conversations import MODEL_NAME_LENGTH, Conversation
from conversations.models.turns import Turn

BRANCH_NAME_LENGTH = 60


class BranchLabel(models.Model):
    """A branch's name, or the mark of the main line."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="labels")
    # It marks this turn's branch. Holding a turn says which part keeps it when takes below trade places.
    turn = models.ForeignKey(Turn, models.DO_NOTHING, related_name="labels")
    name = models.CharField(max_length=BRANCH_NAME_LENGTH, blank=True)
    is_main = models.BooleanField(default=False)
    # Go on with this brought it down to its turn, so only another such choice takes it to a sibling.
    is_held_by_choice = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["conversation"], condition=models.Q(is_main=True), name="one_main_line"
            )
        ]

    def __str__(self) -> str:
        return "main line" if self.is_main else self.name


class Source(models.Model):
    """A branch that a note was brought back from."""

    note = models.ForeignKey(Turn, models.DO_NOTHING, related_name="sources")
    # The id outlives the turn, so that the note can say that its source is gone.
    turn = models.ForeignKey(Turn, models.DO_NOTHING, db_constraint=False, related_name="+")
    # How many of that branch's turns were not on the note's own path.
    turn_count = models.PositiveIntegerField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Source {self.pk}"


class Replay(models.Model):
    """Its whole state is here, so any process can take its next step."""

    class Status(models.TextChoices):
        RUNNING = "running"
        HALTED = "halted"
        STOPPED = "stopped"
        DONE = "done"
        DISMISSED = "dismissed"

    # That of its first reply, so a command that is sent twice finds it again.
    id = models.UUIDField(primary_key=True, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="replays")
    # It added the turns from this depth down to the tip, which is its latest reply.
    first_depth = models.PositiveIntegerField()
    tip = models.ForeignKey(Turn, models.DO_NOTHING, related_name="+")
    # For each call still to make, the turns to copy before it, and those whose marks its reply keeps.
    remaining = models.JSONField()
    call_count = models.PositiveIntegerField()
    model = models.CharField(max_length=MODEL_NAME_LENGTH)
    # The fields of the setup that it was asked to use, which the original's later changes leave alone.
    own_setup_fields = models.JSONField(default=list)
    status = models.CharField(max_length=16, choices=Status, default=Status.RUNNING, db_index=True)
    # Why its next call could not be made.
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Replay {self.pk}"

    @property
    def calls_started(self) -> int:
        return self.call_count - len(self.remaining)
