"""Reads a conversation's experiments as values that can be written to a file."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from uuid import UUID

from conversations.core.experiments import Progress
from conversations.formats.chats.chat import ChatCell, ChatExperiment, ChatRow, ChatVariant
from conversations.models import Conversation, ExperimentRow, Variant

Ids = Mapping[UUID | None, str]
"""Those that the exported turns have in the file."""


def experiments_in(conversation: Conversation, ids: Ids) -> Iterator[ChatExperiment]:
    """One whose columns hang from a turn in the trash is there too."""
    stored = conversation.experiments.order_by("created_at").prefetch_related("rows", "variants__cells")
    for experiment in stored:
        rows, variants = experiment.rows.all(), experiment.variants.all()
        if rows and variants and (experiment.base_id is None or experiment.base_id in ids):
            yield ChatExperiment(
                id=str(experiment.import_key or experiment.id),
                name=experiment.name,
                base=ids.get(experiment.base_id),
                source=ids.get(experiment.source_id),
                is_blind=experiment.is_blind,
                created_at=experiment.created_at,
                rows=[_row(row, ids) for row in rows],
                variants=[_variant(variant, len(rows), ids) for variant in variants],
            )


def _row(row: ExperimentRow, ids: Ids) -> ChatRow:
    return ChatRow(
        turns=_named(row.turn_ids, ids),
        left_out=row.left_out,
        pins_from=_named(row.pinned_ids, ids),
        text=row.text,
        setup=row.change or None,
    )


def _variant(variant: Variant, row_count: int, ids: Ids) -> ChatVariant:
    by_row = {cell.row: cell for cell in variant.cells.all() if cell.reply_id in ids}
    cells = (by_row[row] for row in takewhile(by_row.__contains__, range(row_count)))
    return ChatVariant(
        id=str(variant.import_key or variant.id),
        name=variant.name,
        model=variant.model,
        setup=variant.change or None,
        usual_setup=variant.usual or None,
        error=variant.error if variant.status == Progress.HALTED else "",
        cells=[
            ChatCell(turns=_named(cell.turn_ids, ids), reply=ids[cell.reply_id], is_picked=cell.is_picked)
            for cell in cells
        ],
    )


def _named(turn_ids: Iterable[str], ids: Ids) -> list[str]:
    return [ids.get(UUID(key), key) for key in turn_ids]
