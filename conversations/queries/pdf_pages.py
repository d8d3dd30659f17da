"""What the pages of PDFs add to a path. A turn's stored size leaves them out, as it holds for any model."""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from conversations.context.pdf_pages import page_tokens, pages_taken
from conversations.core.parts import files_of, load_parts
from conversations.core.requests import Capabilities
from conversations.core.vocabulary import Role
from conversations.db.prepared import prepared
from conversations.models import Attachment
from conversations.queries.paths import Step, path_to


def with_pdf_pages(path: Sequence[Step], model: Capabilities) -> Sequence[Step]:
    if not path or not pages_taken(model):
        return path
    parts = dict(_parts_with_files(path[-1].id))
    files = [(turn_id, file) for turn_id in parts for file in files_of(load_parts(parts[turn_id]))][::-1]
    added: Counter[UUID] = Counter()
    for (turn_id, _), tokens in zip(files, page_tokens([file for _, file in files], model), strict=True):
        added[turn_id] += tokens
    return [step._replace(tokens=step.tokens + added[step.id]) if step.id in added else step for step in path]


@prepared
def _parts_with_files(end_id: UUID) -> QuerySet[Attachment, Any]:
    sent = path_to(end_id).filter(left_out=False).exclude(role=Role.ASSISTANT)
    attachments = Attachment.objects.filter(turn__in=sent).order_by("turn__depth")
    return attachments.values_list("turn_id", "turn__stored_parts")
