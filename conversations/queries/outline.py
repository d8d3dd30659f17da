"""The compact form of a tree that the branch map draws."""

from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Case, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Concat, Left

from conversations.core.vocabulary import Rating
from conversations.db.prepared import prepared
from conversations.models import Conversation, Source, Turn
from conversations.queries.branches import labels_in

_MOST_CHANGES = 200
# Takes often open alike, so one that had an instruction leads with it.
_PREVIEW = Case(
    When(instruction="", then="preview"),
    default=Concat(Value("“"), Left("instruction", 40), Value("”: "), "preview", output_field=TextField()),
)


class Row(NamedTuple):
    id: UUID
    parent_id: UUID | None
    sequence: int
    revision: int
    role: str
    status: str
    model: str
    preview: str
    starred: bool
    is_side_question: bool
    changes_setup: bool


@dataclass(frozen=True)
class Outline:
    revision: int
    rows: list[Row]
    """One for each turn that changed."""
    links: list[tuple[UUID, UUID]]
    """From each note that changed to each of its sources."""
    labels: list[Any]
    """All of them, whether or not they changed."""
    branches: int


def outline_of(conversation: Conversation, since_revision: int = 0) -> Outline:
    return _outline(conversation, since_revision, _rows(conversation.id, since_revision))


def changes_since(conversation: Conversation, revision: int) -> Outline | None:
    """None if there are so many that loading the page's fragments again is cheaper than sending each."""
    rows = _first_rows(conversation.id, revision)
    return _outline(conversation, revision, rows) if len(rows) < _MOST_CHANGES else None


def outline_for_review(conversation: Conversation) -> Outline:
    """With the pruned turns. What a reviewer looks for is labelled, as a branch's name is."""
    turns = conversation.turns.present()
    marked = {
        "pruned": turns.in_trash(),
        "flagged": turns.filter(pk__in=conversation.flags.values("turn")),
        "redacted": turns.exclude(redaction=""),
        "rated good": turns.filter(rating=Rating.GOOD),
        "rated bad": turns.filter(rating=Rating.BAD),
    }
    labels = [
        {"tip": turn_id, "name": name, "is_main": False, "is_pruned": name == "pruned"}
        for name, chosen in marked.items()
        for turn_id in chosen.values_list("id", flat=True)
    ]
    links = Source.objects.filter(note__in=turns).values_list("note_id", "turn_id")
    return Outline(
        conversation.revision,
        list(map(Row._make, _as_rows(turns))),
        list(links),
        [*_labels(conversation), *labels],
        conversation.branches_without_takes,
    )


def _outline(conversation: Conversation, revision: int, rows: list[Any]) -> Outline:
    links = _links(conversation.id, revision)
    return Outline(
        conversation.revision,
        list(map(Row._make, rows)),
        links,
        _labels(conversation),
        conversation.branches_without_takes,
    )


def _labels(conversation: Conversation) -> list[dict[str, object]]:
    labels = labels_in(conversation.id)
    ends = [
        {"tip": label.end_id, "name": label.name, "is_main": label.is_main, "is_end": True}
        for label in labels
    ]
    # The map shows only the first turn of an experiment's column, so that has the name too.
    main = {label.end_id for label in labels if label.is_main}
    columns = [label for label in labels if label.is_column and label.end_id not in main]
    return ends + [
        {"tip": label.start_id, "name": label.name, "is_main": False, "is_column": True} for label in columns
    ]


def _as_rows(turns: QuerySet[Turn]) -> QuerySet[Turn, Any]:
    marks = {"is_side_question": ~Q(quote=""), "changes_setup": Q(setup_change__isnull=False)}
    columns = (_PREVIEW if name == "preview" else name for name in Row._fields)
    return turns.annotate(**marks).values_list(*columns)


def _changed(conversation_id: UUID, revision: int) -> QuerySet[Turn]:
    return Turn.objects.unpruned().filter(conversation=conversation_id, revision__gt=revision)


@prepared
def _rows(conversation_id: UUID, revision: int) -> QuerySet[Turn, Any]:
    return _as_rows(_changed(conversation_id, revision))


@prepared
def _first_rows(conversation_id: UUID, revision: int) -> QuerySet[Turn, Any]:
    return _as_rows(_changed(conversation_id, revision))[:_MOST_CHANGES]


@prepared
def _links(conversation_id: UUID, revision: int) -> QuerySet[Source, Any]:
    return Source.objects.filter(note__in=_changed(conversation_id, revision)).values_list(
        "note_id", "turn_id"
    )
