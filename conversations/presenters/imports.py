from dataclasses import dataclass
from functools import cached_property

from conversations.actions.imports.files import Report
from conversations.actions.imports.uploads import INTERRUPTED
from conversations.core.text import counted
from conversations.models import Conversation, Import
from conversations.queries import access

_MOST_LISTED = 20


@dataclass(frozen=True)
class ImportView:
    job: Import

    @cached_property
    def report(self) -> Report:
        has_ended = self.job.status == Import.Status.ENDED
        return Report.model_validate(self.job.report) if has_ended else Report(error=INTERRUPTED)

    @property
    def summary(self) -> str:
        return summary_of(self.report)

    @cached_property
    def listed(self) -> list[Conversation]:
        ids = self.report.conversations[:_MOST_LISTED]
        found = access.own_conversations(self.job.user).in_bulk(ids)
        return [found[each] for each in ids if each in found]

    @property
    def unlisted_count(self) -> int:
        return max(0, len(self.report.conversations) - _MOST_LISTED)


def summary_of(report: Report) -> str:
    if not report.conversations:
        return "Nothing was imported."
    counts = {
        "new": len(report.new),
        "with new turns": len(report.grown),
        "already here": len(report.unchanged),
    }
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    total, skipped = len(report.conversations), len(report.skipped)
    added = f"{counted(report.turns, 'turn')} added."
    summary = f"{counted(total, 'conversation')} ({kinds}). {added}"
    return f"{summary} {skipped:,} skipped." if skipped else summary
