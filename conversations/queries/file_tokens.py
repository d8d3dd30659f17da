"""Corrects the sizes of a path's files for one model, since a turn's stored size holds for any."""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from conversations.context.file_tokens import page_tokens, tokens_saved_by_placeholders
from conversations.context.history import files_sent
from conversations.core.parts import File, load_parts
from conversations.core.requests import Capabilities
from conversations.db.prepared import prepared
from conversations.models import Attachment
from conversations.queries.paths import Step, path_to


def sized_for(path: Sequence[Step], model: Capabilities) -> Sequence[Step]:
    if not path:
        return path
    stored = dict(_parts_with_files(path[-1].id))
    added: Counter[UUID] = Counter()
    files: list[tuple[UUID, File]] = []
    for step in (step for step in reversed(path) if step.id in stored):
        parts = load_parts(stored[step.id])
        added[step.id] -= tokens_saved_by_placeholders(parts, model)
        files += ((step.id, file) for file in reversed(files_sent(step.role, parts)))
    for (turn_id, _), tokens in zip(files, page_tokens([file for _, file in files], model), strict=True):
        added[turn_id] += tokens
    return [step._replace(tokens=step.tokens + added[step.id]) if step.id in added else step for step in path]


@prepared
def _parts_with_files(end_id: UUID) -> QuerySet[Attachment, Any]:
    sent = path_to(end_id).filter(left_out=False)
    attachments = Attachment.objects.filter(turn__in=sent)
    return attachments.values_list("turn_id", "turn__stored_parts")
