import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone

from conversations.core.options import Options
from conversations.models.accounts import User

MODEL_NAME_LENGTH = 300
TITLE_LENGTH = 200


class Conversation(models.Model):
    class TitleSource(models.TextChoices):
        FIRST_WORDS = "first_words"
        MODEL = "model"
        USER = "user"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(User, models.PROTECT, related_name="conversations")
    title = models.CharField(max_length=TITLE_LENGTH, blank=True)
    title_source = models.CharField(max_length=16, choices=TitleSource, default=TitleSource.FIRST_WORDS)
    # Answers on a path where no model has answered yet.
    model = models.CharField(max_length=MODEL_NAME_LENGTH)
    system_prompt = models.ForeignKey("SystemPrompt", models.SET_NULL, null=True, related_name="+")
    stored_options = models.JSONField(default=dict)
    # The turn that this conversation was split off from. It may since have been deleted.
    origin = models.ForeignKey("Turn", models.DO_NOTHING, null=True, db_constraint=False, related_name="+")
    chosen_root_id = models.UUIDField(null=True)
    revision = models.PositiveBigIntegerField(default=0)
    # The revision at which turns last left the tree or came back, which no list of changed turns can show.
    reshaped_revision = models.PositiveBigIntegerField(default=0)
    last_sequence = models.PositiveIntegerField(default=0)
    turn_count = models.PositiveIntegerField(default=0)
    branch_count = models.PositiveIntegerField(default=0)
    pinned = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    active_at = models.DateTimeField(default=timezone.now)
    trashed_at = models.DateTimeField(null=True)
    # An import brings its own times, which must not make it expire on arrival.
    stored_at = models.DateTimeField(default=timezone.now)
    # Stands for its id in the file that it came from.
    import_key = models.UUIDField(null=True)
    # A large import is stored in stages, and counts as trashed until it is whole.
    is_arriving = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["owner", "archived", "-pinned", "-active_at"], name="sidebar_order"),
            models.Index(fields=["-active_at"], name="review_order"),
            models.Index(
                fields=["trashed_at"], condition=models.Q(trashed_at__isnull=False), name="in_the_trash"
            ),
            models.Index(
                fields=["import_key", "owner"],
                condition=models.Q(import_key__isnull=False),
                name="conversation_imported",
            ),
        ]
        default_permissions = ()
        permissions = [("review_conversation", "Can read everyone's conversations")]

    def __str__(self) -> str:
        return self.title or "New chat"

    def get_absolute_url(self) -> str:
        return reverse("conversation", args=[self.id])

    @property
    def options(self) -> Options:
        return Options.model_validate(self.stored_options)

    @property
    def system_prompt_text(self) -> str:
        return self.system_prompt.text if self.system_prompt else ""
