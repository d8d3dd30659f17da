"""Stores an export's experiments. No column arrives running, so none calls a model until it is asked to."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import starmap
from uuid import UUID, uuid5

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from conversations.actions import limits
from conversations.actions.imports.rows import Graft
from conversations.actions.imports.setups import without_tools
from conversations.core.batches import batches
from conversations.core.errors import Conflict
from conversations.core.experiments import Progress
from conversations.core.parts import text_of
from conversations.core.setup_change import NO_CHANGE
from conversations.core.tokens import text_tokens
from conversations.core.vocabulary import NEVER_SENT, Status
from conversations.db.bulk import insert_all
from conversations.formats.chats.chat import ChatExperiment, ChatRow, ChatVariant
from conversations.formats.chats.experiments import left_out
from conversations.models import Cell, Conversation, Experiment, ExperimentRow, Variant
from conversations.models.conversations import MODEL_NAME_LENGTH
from conversations.queries.known_turns import key_of

Piece = Callable[[], object]


def pieces_of_experiments(conversation: Conversation, graft: Graft) -> Iterator[Piece]:
    """Each piece is work for one short transaction, and is done before the next is worked out."""
    if graft.chat.experiments:
        arrival = _Arrival(conversation, graft)
        for number, experiment in enumerate(graft.chat.experiments, 1):
            try:
                yield from arrival.pieces_of(experiment)
            except Conflict as error:
                graft.chat.findings.left_out.append(left_out(experiment.name, number, str(error)))


def _known_as(given_id: str) -> Q:
    return Q(pk=key_of(given_id)) | Q(import_key=key_of(given_id))


def _check_size(here: Experiment | None, given: ChatExperiment) -> None:
    keys = {key or pk for pk, key in here.variants.values_list("pk", "import_key")} if here else set()
    count = len(keys | {key_of(variant.id) for variant in given.variants})
    if count > settings.MAX_VARIANTS:
        raise Conflict(
            f"It has {count} variants, and the limit is {settings.MAX_VARIANTS} (COPPICE_MAX_VARIANTS)."
        )
    limits.check_turn_count(2 * count * len(given.rows))


class _Arrival:
    """What is here keeps its names and picks. It gains the rows, variants and cells that have come since."""

    def __init__(self, conversation: Conversation, graft: Graft) -> None:
        self._conversation, self._graft = conversation, graft
        self._turns = {turn.id: turn for turn in graft.chat.turns}
        self._new_ids = {turn.id for turn in graft.new}
        self._is_first_time = not conversation.last_sequence

    def pieces_of(self, given: ChatExperiment) -> Iterator[Piece]:
        """Raises `Conflict`, before its first piece, if it cannot be added."""
        variants = [each for each in given.variants if self._has_news(each)]
        # With no new reply, it has been here before, and may have been deleted since.
        if not variants or (given.base is not None and given.base not in self._graft.positions):
            return
        experiment = self._conversation.experiments.filter(_known_as(given.id)).first()
        here = list(experiment.rows.all()) if experiment else []
        if any(starmap(self._differ, zip(here, given.rows, strict=False))):
            raise Conflict("It has been given other messages here.")
        _check_size(experiment, given)
        if experiment is None:
            experiment, variants = self._experiment(given), given.variants
            yield partial(experiment.save, force_insert=True)
        rows = [self._row(experiment, at, row) for at, row in enumerate(given.rows)]
        for some in batches(rows[len(here) :], lambda row: text_tokens(row.text + row.system_prompt)):
            yield partial(insert_all, some)
        for row, in_file in zip(here, rows, strict=False):
            if row.text and in_file.turn_ids:
                waiting = experiment.rows.filter(pk=row.pk).exclude(text="")
                yield partial(waiting.update, text=in_file.text, turn_ids=in_file.turn_ids)
        for variant in variants:
            yield from self._pieces_of_column(experiment, variant)

    def _has_news(self, variant: ChatVariant) -> bool:
        return self._is_first_time or any(cell.reply in self._new_ids for cell in variant.cells)

    def _differ(self, row: ExperimentRow, in_file: ChatRow) -> bool:
        """The experiment may have been given one more message here, and another there."""
        if row.turn_ids and in_file.turns:
            # Turns that this file or the earlier one lacks cannot be compared.
            is_placed = all(key in self._graft.positions for key in in_file.turns)
            is_here = self._conversation.turns.filter(pk=row.turn_ids[-1]).exists
            return is_placed and row.turn_ids != self._ids(in_file.turns) and is_here()
        said = (text_of(self._turns[key].parts) for key in in_file.turns if key in self._turns)
        own = (turn.text for turn in self._conversation.turns.filter(pk__in=row.turn_ids))
        return (row.text or "".join(own)) != (in_file.text or "".join(said))

    def _pieces_of_column(self, experiment: Experiment, given: ChatVariant) -> Iterator[Piece]:
        variant = experiment.variants.filter(_known_as(given.id)).first()
        if variant is None:
            variant = self._variant(experiment, given)
            yield partial(variant.save, force_insert=True)
        cells = [
            Cell(
                variant=variant,
                row=row,
                reply_id=self._graft.positions[cell.reply].id,
                turn_ids=self._ids(cell.turns),
                follows_id=self._graft.id_of(self._turns[cell.turns[0]].parent),
                is_picked=cell.is_picked,
            )
            for row, cell in enumerate(given.cells)
            if cell.reply in self._graft.positions
        ]
        for some in batches(cells):
            yield partial(_extend, variant, some, given.error)

    def _experiment(self, given: ChatExperiment) -> Experiment:
        return Experiment(
            conversation=self._conversation,
            import_key=key_of(given.id),
            name=given.name,
            base_id=self._graft.id_of(given.base),
            source_id=self._graft.id_of(given.source) if given.source in self._graft.positions else None,
            is_blind=given.is_blind,
            created_at=given.created_at or timezone.now(),
        )

    def _row(self, experiment: Experiment, position: int, given: ChatRow) -> ExperimentRow:
        return ExperimentRow(
            experiment=experiment,
            position=position,
            turn_ids=self._ids(given.turns),
            left_out=given.left_out,
            pinned_ids=self._ids(given.pins_from),
            text=given.text if given.text.strip() else "",
            **ExperimentRow.columns_for(without_tools(given.setup or NO_CHANGE)),
        )

    def _variant(self, experiment: Experiment, given: ChatVariant) -> Variant:
        return Variant(
            experiment=experiment,
            import_key=key_of(given.id),
            position=max(experiment.variants.values_list("position", flat=True), default=-1) + 1,
            name=given.name,
            model=given.model[:MODEL_NAME_LENGTH],
            status=Progress.HALTED if given.error else Progress.STOPPED,
            error=given.error,
            **Variant.columns_for(without_tools(given.setup or NO_CHANGE)),
            **Variant.columns_for_usual(without_tools(given.usual_setup or NO_CHANGE)),
        )

    def _ids(self, given_ids: Sequence[str]) -> list[str]:
        return [str(self._id(each)) for each in given_ids]

    def _id(self, given_id: str) -> UUID:
        """One that the file lacks must name no turn, least of all someone else's."""
        position = self._graft.positions.get(given_id)
        return position.id if position else uuid5(self._conversation.id, f"missing {given_id}")


def _extend(variant: Variant, cells: list[Cell], error: str) -> None:
    """Only at the end of a column that rests. There a reply that broke off gives way to the file's."""
    resting = Variant.objects.filter(pk=variant.pk).exclude(status=Progress.RUNNING)
    here = dict(variant.cells.values_list("row", "reply"))
    cells = [cell for cell in cells if here.get(cell.row) != cell.reply_id]
    if not cells or cells[0].row > len(here) or not resting.exists():
        return
    in_the_way = variant.cells.filter(row__gte=cells[0].row)
    is_taken = Cell.objects.filter(pk__in=[cell.reply_id for cell in cells]).exists()
    if is_taken or in_the_way.filter(reply__status=Status.COMPLETE).exists():
        return
    in_the_way.delete()
    picks = Cell.objects.filter(variant__experiment=variant.experiment_id, is_picked=True)
    picked_rows = set(picks.values_list("row", flat=True))
    for cell in cells:
        cell.is_picked &= cell.row not in picked_rows
        # A file does not say which picks were made openly, and those would give their variant away.
        cell.is_pick_withheld = cell.is_picked and variant.experiment.is_blind
    insert_all(cells)
    # A later message wakes the columns that are done, and leaves alone those that broke off.
    last, status = cells[-1], Progress.HALTED if error else Progress.STOPPED
    if last.reply.status in NEVER_SENT:
        status = Progress.HALTED
    elif last.reply.status == Status.COMPLETE and last.row + 1 == variant.experiment.rows.count():
        status = Progress.DONE
    resting.update(tip_id=last.reply_id, status=status, error=error)
