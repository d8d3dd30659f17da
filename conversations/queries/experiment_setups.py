"""The setup of a column, which stays as it began when the conversation's is changed."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from uuid import UUID

from conversations.core.setup import Setup
from conversations.core.setup_change import Change, stated
from conversations.models import Conversation, Experiment, RequestRecord, Turn, Variant
from conversations.queries.paths import steps_to
from conversations.queries.setups import change_on


def setup_of(conversation: Conversation, variant: Variant, above: Change) -> Setup:
    """`above` is all that the base and the rows so far have changed."""
    return above.then(variant.change).applied_to(variant.usual.applied_to(conversation.setup))


def holding_setup(
    conversation: Conversation, variant: Variant, parent: Turn | None, change: Change
) -> Change:
    """For a reply below `parent`. It adds the old value of each field that would follow a newer one."""
    drifted = variant.usual.news_after(stated(conversation.setup))
    if not drifted:
        return change
    own = change_on(steps_to(parent.id if parent else None)).then(change)
    return change.then(drifted.without(own.values))


def setups_sent(reply_ids: Sequence[UUID]) -> dict[UUID, Setup]:
    """An imported reply is left out, since its record has no options."""
    records = RequestRecord.objects.filter(reply__in=reply_ids, reply__import_key=None)
    return {
        reply_id: Setup(**options, system_prompt=prompt or "")
        for reply_id, options, prompt in records.values_list("reply", "stored_options", "system_prompt__text")
    }


def tools_sent_before_import(reply_ids: Sequence[UUID]) -> dict[UUID, tuple[str, ...]]:
    """An import turns every setup's tools off, but keeps those of each request."""
    records = RequestRecord.objects.filter(reply__in=reply_ids).exclude(reply__import_key=None)
    return {
        record.pk: tuple(sorted(tool.definition["name"] for tool in record.tools.all()))
        for record in records.prefetch_related("tools")
    }


def changes_by_row(experiment: Experiment, rows: Sequence[Change]) -> Iterator[Change]:
    """All that holds in each row, apart from a variant's own."""
    first = change_on(steps_to(experiment.base_id)).then(rows[0])
    return accumulate(rows[1:], Change.then, initial=first)
