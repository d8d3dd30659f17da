"""One person with two tabs, who takes steps until the oracle sees a fault."""

import time
from collections import Counter
from contextlib import suppress

from tests.walk.intent import Intent
from tests.walk.ledger import Ledger
from tests.walk.operations import OPERATIONS
from tests.walk.oracle import CHECKS, WHILE_BUSY, Outcome, first_fault
from tests.walk.person import Person, need
from tests.walk.provider import Provider
from tests.walk.sending import replay_of
from tests.walk.steps import SUBMIT
from tests.walk.tab import NotOffered, Tab, Wrong
from tests.walk.words import Words


class Fault(Exception):
    def __init__(self, rule, saw, walk):
        self.rule, self.steps = rule, list(walk.steps)
        story = "".join(f"\n{number:3}. {line}" for number, line in enumerate(walk.story, start=1))
        super().__init__(f"[{rule}] {saw}{story}")


class Walk:
    def __init__(self, pages, fake, *, skipped=(), patience):
        self.skipped, self.patience = skipped, patience
        self.words, self.ledger = Words(), Ledger()
        self.provider = Provider(fake, self.words)
        self.people = {name: Person(name, Tab(page), self) for name, page in zip("AB", pages, strict=True)}
        self.steps, self.story = [], []
        self.taken = Counter()
        self.last_actor = None
        for person in self.people.values():
            person.view = person.tab.look(with_fresh=False)

    def take(self, step):
        """Does nothing if the page does not offer it."""
        me, first_exchange = self.people[step.tab], len(self.provider.exchanges)
        wrong = None
        acts, resumes = me.tab.acts, step.operation == SUBMIT and me.unfinished
        me.begin(step)
        self.provider.plan(step.ending)
        try:
            self._perform(me, step)
        except NotOffered:
            if me.tab.acts == acts and not resumes:
                return
            self._give_up(me)
        except Wrong as error:
            wrong = error
        else:
            self.taken[step.operation] += 1
        self.steps.append(step)
        self.story.append(f"{me.name} {', '.join(me.story)}")
        if wrong:
            raise Fault(*wrong.args, self)
        self.last_actor = me
        self._record(me, self._judge(me, first_exchange))

    def _perform(self, me, step):
        view = me.view
        is_odd = (
            view.is_gone
            or view.has_columns
            or any(not turn.is_sent or turn.is_running for turn in view.turns)
        )
        me.intent.may_be_refused = is_odd or bool(view.replays) or step.operation == SUBMIT
        if step.operation == SUBMIT:
            rest, me.unfinished = need(me.unfinished), None
            me.story.append("returns to the open form")
        else:
            operation = OPERATIONS[step.operation]
            need(operation.suits(me))
            if (rest := operation.run(me)) is None:
                return
            next(rest)
            if step.leaves_open:
                me.unfinished = rest
                me.story.append("and leaves the form open")
                return
        next(rest, None)

    def _give_up(self, me):
        """It got part of the way, as when a dialog has nothing to choose from."""
        me.story.append("and gives up")
        me.intent = Intent(may_be_refused=True, closes_a_form=True)
        self._clear_up(me)

    def _clear_up(self, me):
        me.unfinished = None
        for region, label in [("page", "Cancel"), ("notice", "Dismiss"), ("selection", "Clear")]:
            with suppress(NotOffered):
                me.tab.do("press", region, label, None)

    def _judge(self, me, first_exchange):
        """Looks until all is well. A fault is what is still wrong once the patience has run out."""
        before = {name: person.view for name, person in self.people.items()}
        seconds, looks = self.patience
        deadline, with_fresh = time.monotonic() + seconds, not (me.intent.asks or me.intent.replays)
        wait = count = 0
        while True:
            count += 1
            # Fetching a page records it as the last one opened, so the acting tab's comes last.
            after = {me.other.name: me.other.tab.look(with_fresh=with_fresh, after_milliseconds=wait)}
            after[me.name] = me.tab.look(with_fresh=with_fresh)
            exchanges = self.provider.exchanges[first_exchange:]
            intent = self._as_answered(me.intent, after[me.name])
            outcome = Outcome(me.name, intent, before, after, exchanges, self.provider, self.ledger)
            fault = first_fault(outcome, CHECKS if with_fresh else WHILE_BUSY, self.skipped)
            if with_fresh and not fault:
                return outcome
            if fault and count > looks and time.monotonic() > deadline:
                self._tell_of_replies(exchanges)
                raise Fault(*fault, self)
            wait = min(10 * count * count, 400) if fault else 0
            with_fresh = not first_fault(outcome, WHILE_BUSY, self.skipped)

    @staticmethod
    def _as_answered(intent, now):
        """A command that is refused, or that asks again, changes nothing."""
        asks_again = intent.prunes and now.dialog
        if not (now.problem or asks_again):
            return intent
        return Intent(may_be_refused=intent.may_be_refused, closes_a_form=True, moves=intent.only_looks)

    def _tell_of_replies(self, exchanges):
        if exchanges:
            step, words = self.steps[-1], ", ".join(each.word for each in exchanges)
            self.story[-1] += f" → {words}" + ("" if step.ending == "finishes" else f" ({step.ending})")

    def _record(self, me, outcome):
        self._tell_of_replies(outcome.exchanges)
        for each in outcome.exchanges:
            each.conversation, each.replay = outcome.now.conversation, replay_of(each, outcome.intent.replays)
        self.ledger.note(outcome)
        if outcome.intent.prunes:
            me.pruned = me.view, outcome.now
        if outcome.intent.moves and not outcome.intent.sends:
            me.fanned_labels = set()
        for name, person in self.people.items():
            person.view = outcome.after[name]
        if outcome.intent is not me.intent:
            self.story[-1] += f", and is told {outcome.now.problem or 'to confirm again'!r}"
            self._clear_up(me)
            me.begin(me.step)
            me.intent.closes_a_form = True
            self._record(me, self._judge(me, len(self.provider.exchanges)))
