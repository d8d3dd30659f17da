"""The person at one tab: what an operation can see, do and expect."""

import time
from itertools import pairwise, takewhile

from tests.walk.intent import Ask, Intent, shown_as_sent
from tests.walk.setups import conversations_setup
from tests.walk.tab import NotOffered, Wrong
from tests.walk.views import words_of
from tests.walk.words import starts_with, words_in


def need(condition):
    if not condition:
        raise NotOffered
    return condition


class Person:
    def __init__(self, name, tab, walk):
        self.name, self.tab, self.walk = name, tab, walk
        self.view = None
        """As the last step left it."""
        self.unfinished = None
        """The operation whose form has been left open."""
        self.fanned_labels = set()
        self.pruned = None
        """The map before the prune that Undo would take back, and after it."""

    def begin(self, step):
        self.step, self.intent, self.story = step, Intent(), []
        self._picks = list(step.picks)

    @property
    def other(self):
        return next(person for person in self.walk.people.values() if person is not self)

    def word(self, kind):
        return self.walk.words.new(kind)

    def number(self):
        return self._picks.pop(0) if self._picks else 0

    def pick(self, options):
        """From the end, so that a step keeps its meaning when earlier ones are taken out."""
        options = need(list(options))
        return options[-1 - self.number() % len(options)]

    def turn_with(self, label, where=lambda turn: True, *, or_a_piece=False):
        """A piece is the end of a reply, shown apart because it failed."""
        pairs = (pair for thread in self.view.threads for pair in pairwise(thread))
        pieces = [] if or_a_piece else [turn for above, turn in pairs if above.is_reply and turn.is_reply]
        offering = [turn for turn in self.view.turns if label in turn.controls and turn not in pieces]
        turn = self.pick(filter(where, offering))
        self.story.append(f"at {' '.join(turn.words) or 'an empty reply'}")
        return turn

    def path_to(self, turn):
        """The system prompt, and the turns from the first down to this one."""
        page = self.tab.path_to(turn) if self.view.has_columns or self.view.is_gone else self.view
        ids = [each.id for each in page.turns]
        need(turn.id in ids)
        return page.system_prompt, page.turns[: ids.index(turn.id) + 1]

    def is_an_end(self, turn):
        return any(thread[-1].id == turn.id for thread in self.view.threads if thread)

    def press(self, region, label, twice=None):
        """`label` is a regular expression."""
        pressed = self.tab.do("press", region, label, twice)
        self.story.append(f"double-clicks {pressed} {twice}" if twice else f"presses {pressed}")

    def command(self, region, label):
        """A press that changes something, and so may be a double click."""
        self.press(region, label, self.step.twice)

    def type(self, region, label, text):
        self.tab.do("type", region, label, text)
        self.walk.ledger.typists |= dict.fromkeys(words_in(text), self.name)
        self.story.append(f"types {text}")

    def choose(self, region, label, option):
        self.tab.do("choose", region, label, option)
        self.story.append(f"picks {option}")

    def open(self, region, label, form="dialog"):
        self.press(region, label)
        return self.form(form)

    def waits_for(self, region, label):
        """A control or a field that comes with a script."""
        self.tab.do("offers", region, label)

    def waits_for_a_change(self, fields):
        """To the dialog's fields, from a script that comes on first use. A refusal changes none."""
        for _ in range(40):
            if self.form().fields != fields:
                return
            time.sleep(0.05)

    def form(self, region="dialog"):
        return need(self.tab.form(region))

    def submit(self, label, region="dialog"):
        self.intent.closes_a_form = True
        self.command(region, label)

    def expect(self, rule, sentence, holds):
        self.intent.promises.append((rule, sentence, holds))

    def sees(self, rule, sentence, what, holds):
        """Waits for it, on a page that is not the chat. `what` names a reader in markup.js."""
        seconds, looks = self.walk.patience
        deadline, count = time.monotonic() + seconds, 0
        while not holds(seen := self.tab.read(what, min(10 * count * count, 400))):
            if (count := count + 1) > looks and time.monotonic() > deadline:
                raise Wrong(rule, f"expected that {sentence}, and saw {seen}")
        return seen

    def setup_of(self, path):
        system_prompt, turns = path
        settings = self.walk.ledger.settings[self.view.conversation]
        return conversations_setup(system_prompt, settings).below(turns)

    def asks(self, path, *, then=(), models, answered=False, optional=(), changes=(), instruction=""):
        """One request for each of `models`, which are lists of those allowed.

        `changes` to the setup start at the new reply. They are None if the page does not show them.
        """
        turns = path[1]
        sent = shown_as_sent(turns, answered=answered) + [("user", word) for word in then]
        # An instruction stands between the prompt and what its take has written so far.
        own = list(takewhile(lambda turn: turn.is_reply, reversed(turns))) if answered else []
        for wish in words_in(instruction or " ".join(turn.instruction for turn in own)):
            at = len(sent) - len(
                [word for role, word in sent if role == "assistant" and word in words_of(own)]
            )
            sent[at:at] = [*(("assistant", word) for word in self.walk.ledger.reworked[wish]), ("user", wish)]
        setup = None if changes is None else self.setup_of(path).changed_by(*changes)
        self.intent.asks += [Ask(sent, allowed, setup, list(optional)) for allowed in models]
        for prompt, reply in pairwise(turns):
            # If only its continuation was blocked, the prompt was not the cause.
            is_blocked = reply.status == "blocked" and len(reply.words) <= 1
            if is_blocked and prompt.role == "user" and "pinned" not in prompt.marks:
                sentence = f"the blocked prompt {prompt.words} is marked as left out"
                self.expect("blocked-prompt", sentence, lambda now, prompt=prompt: not prompt.is_sent)

    def goes_to(self, words):
        """The tab shows the path with these words, or else its end in a column."""
        self.intent.moves = True

        def shows(now):
            if not now.has_columns:
                return starts_with(now.words, words)
            return len(self.intent.asks) > 1 or not words or self.view.has_columns

        self.expect("arrives", f"the tab shows {words}", shows)

    def keeps_labels(self):
        labels = self.view.labels
        self.intent.moves_labels = True
        if labels and not self.view.is_fork:
            sentence = f"the branch is still marked {sorted(labels)}"
            self.expect("label-follows", sentence, lambda now: now.has_columns or labels <= now.labels)

    def keeps_columns(self, turn):
        """But for this turn's own, which may show something else."""
        before, own = self.view, self.view.thread_of(turn)
        others = [
            word for each in before.threads if each and each is not own for word in words_in(each[-1].text)
        ]
        # A column that a prune left empty ends at the shared prompt, so a new take carries it on.
        may_merge = turn.is_reply and own and own[0].id == turn.id and [] in before.threads
        least = len(before.threads) - bool(may_merge)
        if before.has_columns:
            self.expect(
                "comparison-holds",
                "the comparison holds",
                lambda now: len(now.threads) >= least and set(others) <= set(now.words),
            )
