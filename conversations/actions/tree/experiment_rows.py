"""Keeps an experiment's rows from holding words longer than they must. Their conversation must be locked."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Count, Max, Min

from conversations.core.experiments import Progress
from conversations.core.setup_change import NO_CHANGE
from conversations.models import Cell, Experiment, ExperimentRow, SetupChange, Turn, Variant
from conversations.queries.experiments import erased_rows


def forget_copied_messages(experiment_id: UUID) -> None:
    """Once every column has one as a turn, it is erased and redacted as a turn."""
    columns = Variant.objects.filter(experiment=experiment_id).annotate(asked=Count("cells"))
    reached = columns.aggregate(least=Min("asked", default=0))["least"]
    ExperimentRow.objects.filter(experiment=experiment_id, position__lt=reached).exclude(text="").update(
        text=""
    )


def forget_messages_of(redacted: Collection[Turn]) -> None:
    """Even those too short to be looked for as words."""
    ids = {str(turn.id) for turn in redacted}
    rows = ExperimentRow.objects.filter(
        experiment__conversation__in={turn.conversation_id for turn in redacted}
    )
    held = rows.exclude(text="").values_list("pk", "turn_ids")
    rows.filter(pk__in=[key for key, turn_ids in held if ids.intersection(turn_ids)]).update(text="")


def forget_erased(conversation_id: UUID) -> None:
    """After an erasure, and after its unused changes of setup have gone."""
    kept = SetupChange.objects.filter(conversation=conversation_id).values("system_prompt")
    rows = ExperimentRow.objects.filter(experiment__conversation=conversation_id)
    for row in list(rows.exclude(system_prompt="").exclude(system_prompt__in=kept)):
        rows.filter(pk=row.pk).update(**ExperimentRow.columns_for(row.change.without(["system_prompt"])))
    for experiment in Experiment.objects.filter(conversation=conversation_id):
        drop_erased_rows(experiment)


def drop_erased_rows(experiment: Experiment) -> None:
    """No column has a cell in such a row or below it, so later rows move up. With none left, it all goes."""
    cells = Cell.objects.filter(variant__experiment=experiment)
    reached = cells.aggregate(last=Max("row", default=-1))["last"] + 1
    rows = list(experiment.rows.filter(position__gte=reached))
    if not (erased := erased_rows(rows)):
        return
    experiment.rows.filter(position__in=erased).delete()
    if not experiment.rows.exists():
        Experiment.objects.filter(pk=experiment.pk).delete()
    position, skipped = reached, NO_CHANGE
    for row in rows:
        skipped = skipped.then(row.change)
        if row.position not in erased:
            experiment.rows.filter(pk=row.pk).update(position=position, **ExperimentRow.columns_for(skipped))
            position, skipped = position + 1, NO_CHANGE
    # A column that had come this far has lost nothing that is still asked, and has no cause to be halted.
    for variant_id, reply_id in cells.filter(row=min(erased) - 1).values_list("variant", "reply"):
        column = Variant.objects.filter(pk=variant_id)
        column.update(tip_id=reply_id, error="")
        column.filter(status=Progress.HALTED).update(status=Progress.STOPPED)
