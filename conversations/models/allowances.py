"""What people may spend, and on which models."""

from django.contrib.auth.models import Group
from django.core.validators import MinValueValidator
from django.db import models
from django.utils import timezone

from conversations.models.accounts import User


class Allowance(models.Model):
    """For one user, for a group, or, with neither, for everyone."""

    class Period(models.TextChoices):
        DAY = "day"
        MONTH = "month"

    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="allowances")
    group = models.ForeignKey(
        Group,
        models.CASCADE,
        null=True,
        blank=True,
        help_text="With no user and no group, it is for everyone.",
    )
    period = models.CharField(max_length=8, choices=Period, default=Period.MONTH, help_text="In UTC.")
    dollars = models.DecimalField(
        max_digits=12, decimal_places=4, null=True, blank=True, validators=[MinValueValidator(0)]
    )
    tokens = models.PositiveBigIntegerField(
        null=True,
        blank=True,
        help_text="Sent and received together. If this and dollars are blank, the budget of their groups "
        "applies, or else everyone’s, if there is one.",
    )
    is_pooled = models.BooleanField(
        "pooled", default=False, help_text="They all share one budget, instead of having one each."
    )
    allowed_models = models.TextField(
        blank=True,
        help_text="One to a line, such as openai/gpt-5-mini or local/*. A lone * allows every model. "
        "If blank, the list of their groups applies, or else everyone’s, if there is one.",
    )

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(user=None) | models.Q(group=None),
                name="for_a_user_or_a_group",
                violation_error_message="Choose a user or a group, not both.",
            )
        ]

    def __str__(self) -> str:
        return str(self.user or self.group or "Everyone")

    @property
    def has_budget(self) -> bool:
        return self.dollars is not None or self.tokens is not None

    @property
    def model_patterns(self) -> list[str]:
        return [line.strip() for line in self.allowed_models.splitlines() if line.strip()]


class Reservation(models.Model):
    """The most that a call under way can use, until the ledger has the true figure."""

    # For a reply, its id.
    id = models.UUIDField(primary_key=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    tokens = models.PositiveBigIntegerField()
    dollars = models.FloatField()
    input_tokens = models.PositiveBigIntegerField(default=0)
    # Its call has yet to start, and to take its share of what is left.
    is_waiting = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Reservation {self.pk}"
