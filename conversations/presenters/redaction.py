"""Shows a reviewer what a redaction will hit."""

import math
from dataclasses import dataclass
from typing import Any

from conversations.core.batches import batches
from conversations.core.parts import files_of
from conversations.core.scrubbing import Scrubber
from conversations.core.text import counted
from conversations.models import Attachment, Conversation, StoredFile, Turn, User
from conversations.queries.redaction.survey import Hits, Survey
from conversations.queries.redaction.target import Target
from conversations.queries.review import reviewable_conversations
from conversations.search.snippets import Snippet
from conversations.stored.table import Table

_AROUND, _LONGEST_HIT = 40, 80


@dataclass(frozen=True)
class HitPlace:
    conversation: Conversation | None
    """None outside conversations, and for one that this reviewer cannot open."""
    heading: str
    counts: str
    examples: list[tuple[str, Snippet]]
    unshown_count: int


def hit_places(reviewer: User, survey: Survey) -> list[HitPlace]:
    open_ones: dict[Any, Conversation] = {}
    for some in batches(conversation_id for conversation_id, _ in survey.places if conversation_id):
        open_ones |= reviewable_conversations(reviewer).in_bulk(some)
    names = dict(User.objects.filter(pk__in=survey.target.owner_ids).values_list("pk", "username"))
    places = []
    for (conversation_id, owner_id), hits in survey.places.items():
        conversation, name = open_ones.get(conversation_id), names.get(owner_id, "someone else")
        if conversation:
            heading = f"{name}: {conversation}"
        else:
            heading = (
                "A conversation that you cannot open" if conversation_id else f"{name}: outside conversations"
            )
        examples = _examples(survey.target, hits) if conversation else []
        unshown_count = hits.counts.total() - len(examples) if examples else 0
        counts = ", ".join(counted(count, label) for label, count in hits.counts.items())
        places.append(HitPlace(conversation, heading, counts, examples, unshown_count))
    return places


def _examples(target: Target, hits: Hits) -> list[tuple[str, Snippet]]:
    rows = ((table, row) for table, key in hits.examples for row in table.rows.filter(pk=key))
    in_order = sorted(rows, key=lambda each: getattr(each[1], "sequence", math.inf))
    return [_example(target, table, row) for table, row in in_order]


def _example(target: Target, table: Table, row: Any) -> tuple[str, Snippet]:
    if isinstance(row, Turn):
        if row.id in target.stub_ids:
            return "The whole turn", Snippet(row.preview, [(0, len(row.preview))])
        texts = [
            text for part in row.parts for text in map(vars(part).get, ("text", "arguments", "name")) if text
        ]
        return "In a turn", _around_hit(
            target.scrubber, [row.reworked_text, row.instruction, row.error, *texts[::-1], row.preview]
        )
    if isinstance(row, StoredFile):
        turn = Turn.objects.filter(pk__in=Attachment.objects.filter(file=row).values("turn")).filter(
            conversation__in=target.conversation_ids
        )
        names = (file.name for each in turn[:1] for file in files_of(each.parts) if file.sha256 == row.pk)
        texts = [row.text, *row.later_texts.values()]
        return f"The whole file {next(names, '')}", _around_hit(target.scrubber, texts)
    texts = [str(getattr(row, name)) for name in table.words]
    return table.label.capitalize(), _around_hit(target.scrubber, texts)


def _around_hit(scrubber: Scrubber, texts: list[str]) -> Snippet:
    """The last text stands in where the row is hit for some other reason."""
    for text in texts:
        if span := scrubber.first_in(text):
            start, end = span[0], min(span[1], span[0] + _LONGEST_HIT)
            before = ("…" if start > _AROUND else "") + text[max(0, start - _AROUND) : start]
            after = text[end : end + _AROUND] + ("…" if end + _AROUND < len(text) else "")
            return Snippet(before + text[start:end] + after, [(len(before), len(before) + end - start)])
    return Snippet(texts[-1][: 2 * _AROUND], [])
