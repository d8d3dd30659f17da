"""What Split off and Save and keep what follows both do to store copies of turns."""

from collections.abc import Collection, Sequence
from uuid import UUID, uuid5

from conversations.actions.files import attach_files
from conversations.actions.indexing import index_turns
from conversations.core.vocabulary import Redaction
from conversations.db.bulk import insert_all
from conversations.models import SearchEntry, Source, Turn


def id_of_copy(home_id: UUID, turn_id: UUID) -> UUID:
    """It follows from the two, so a job that is taken up again needs no list of them."""
    return uuid5(home_id, turn_id.hex)


def store_copies(copies: Sequence[Turn], *, read_otherwise: Collection[UUID] = ()) -> None:
    """With their files, their notes' sources and their entries in the index. Each has its `copied_from`.

    Those in `read_otherwise` are indexed afresh, since their originals' entries hold other words.
    """
    insert_all(copies)
    attach_files(copies)
    ids = {copy.copied_from_id: copy.id for copy in copies}
    Source.objects.bulk_create(
        Source(note_id=ids[source.note_id], turn_id=source.turn_id, turn_count=source.turn_count)
        for source in Source.objects.filter(note__in=ids)
    )
    entries = SearchEntry.objects.bulk_create(
        SearchEntry(turn_id=ids[key], text=text)
        for key, text in SearchEntry.objects.filter(turn__in=ids).values_list("turn", "text")
        if ids[key] not in read_otherwise
    )
    indexed = {entry.turn_id for entry in entries}
    index_turns([copy for copy in copies if copy.id not in indexed and copy.redaction != Redaction.WHOLE])
