"""Judges a step by the two pages and the provider's requests. A check yields (rule, what it saw)."""

from dataclasses import dataclass

from tests.walk import keeping, places, sending, settling
from tests.walk.intent import Intent
from tests.walk.ledger import Ledger
from tests.walk.provider import Exchange, Provider
from tests.walk.views import View


@dataclass
class Outcome:
    actor: str
    intent: Intent
    before: dict[str, View]
    after: dict[str, View]
    exchanges: list[Exchange]
    """Those that began in this step."""
    provider: Provider
    ledger: Ledger

    @property
    def now(self):
        return self.after[self.actor]

    def settings_of(self, conversation):
        changed = self.intent.settings if conversation == self.now.conversation else {}
        return self.ledger.settings[conversation] | changed


def nothing_breaks(outcome):
    for name, view in outcome.after.items():
        for crash in view.crashes:
            yield "crash", f"{name}: {crash}"
    if outcome.now.problem and not outcome.intent.may_be_refused:
        yield "refused", f"the page offered it, and then said {outcome.now.problem!r}"


def promises_hold(outcome):
    for rule, sentence, holds in outcome.intent.promises:
        is_hidden = outcome.now.is_gone and not outcome.intent.moves
        if not is_hidden and not holds(outcome.now):
            yield rule, f"expected that {sentence}, and saw {outcome.now}"


WHILE_BUSY = (settling.replies_have_settled, settling.maps_agree)
CHECKS = (
    nothing_breaks,
    *WHILE_BUSY,
    settling.equals_a_fresh_page,
    settling.a_pending_setup_is_shown,
    sending.requests_are_as_shown,
    sending.replays_are_as_shown,
    sending.replies_stand_under_their_setups,
    keeping.turns_are_kept,
    promises_hold,
    sending.replies_are_shown,
    sending.a_continued_reply_is_one,
    sending.copied_words_are_dropped,
    keeping.labels_are_kept,
    keeping.marks_are_kept,
    keeping.settings_are_kept,
    keeping.sent_drafts_are_gone,
    keeping.drafts_are_kept,
    keeping.forms_are_kept,
    places.tabs_stay,
    places.tabs_follow_or_hold,
    places.tabs_follow_their_replays,
    places.drafts_stay,
)


def first_fault(outcome, checks, skipped):
    found = (fault for check in checks for fault in check(outcome))
    return next(((rule, saw) for rule, saw in found if rule not in skipped), None)
