"""The words of a conversation's experiments that are in no turn, which a reviewer's search also finds."""

from dataclasses import dataclass
from uuid import UUID

from conversations.models import Conversation, Turn, Variant
from conversations.queries.experiments import title_of


@dataclass(frozen=True)
class ShownExperiment:
    title: str
    variants: list[tuple[Variant, UUID | None]]
    """Each with its latest reply, unless that has been erased."""
    row_texts: list[tuple[str, str]]
    """Each after what it is."""


def experiments_for_review(conversation: Conversation) -> list[ShownExperiment]:
    experiments = conversation.experiments.order_by("created_at").prefetch_related("variants", "rows")
    tips = Variant.objects.filter(experiment__conversation=conversation).values("tip_id")
    present = (
        set(Turn.objects.present().filter(pk__in=tips).values_list("pk", flat=True)) if experiments else ()
    )
    shown = []
    for experiment in experiments:
        variants, texts = list(experiment.variants.all()), []
        for prompt in dict.fromkeys(each.usual_system_prompt for each in variants):
            texts.append(("The conversation’s system prompt at the time", prompt))
        for row in experiment.rows.all():
            texts.append((f"System prompt from row {row.position + 1}", row.system_prompt))
            texts.append((f"Row {row.position + 1}, not yet sent to every variant", row.text))
        shown.append(
            ShownExperiment(
                title_of(experiment, variants),
                [(each, each.tip_id if each.tip_id in present else None) for each in variants],
                [(what, text) for what, text in texts if text],
            )
        )
    return shown
