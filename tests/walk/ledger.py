"""What the person has seen so far, and so expects to find again."""

from collections import defaultdict
from dataclasses import dataclass, field

from tests.walk.views import View


@dataclass
class Draft:
    tab: str
    conversation: str
    places: list[View] = field(default_factory=list)
    """Where it was typed, and wherever its own tab's commands have carried it since."""


class Ledger:
    def __init__(self):
        self.rows = {}
        """Each conversation's map."""
        self.turns = {}
        self.settings = defaultdict(dict)
        self.drafts = {}
        self.sent = []
        self.typists = {}
        """The tab in which each word was typed. Another only mirrors it."""
        self.carriers = {}
        """By word and turn, the tab whose command brought a draft there. It is then that tab's own."""
        self.entries = {}
        """The place at each entry of the tabs' histories."""
        self.asked_from = {}
        """The place that each side question left."""
        self.mended = {}
        """In each conversation, the prompt at which a replay halted, and its edit."""
        self.notes = {}
        """The branch that each note was written about."""
        self.reworked = {}
        """The words of the reply that each instruction was about."""
        self.retaken = set()
        """The turns whose Change setup from here has been opened."""
        self._last_places = {}

    def typed(self, word, person):
        self.drafts[word] = Draft(person.name, person.view.conversation, [person.view])

    def owners_of(self, word, turn):
        return {self.typists.get(word), self.carriers.get((word, turn.id))}

    def last_places(self, conversation):
        return [view for (_, each), view in self._last_places.items() if each == conversation]

    def note(self, outcome):
        intent, actor = outcome.intent, outcome.now
        self.settings[actor.conversation] |= intent.settings
        if intent.sends:
            self.sent.append(intent.sends)
        for word in intent.sends:
            self.drafts.pop(word, None)
        if intent.extends and actor.turns:
            carried = set(actor.draft) & set(outcome.before[outcome.actor].draft)
            self.carriers |= {(word, actor.turns[-1].id): outcome.actor for word in carried}
        self.turns = {key: turn for key, turn in self.turns.items() if not intent.may_mark(turn)}
        for name, view in outcome.after.items():
            self.entries[view.entry] = self._last_places[name, view.conversation] = view
            if not view.is_gone:
                self.turns |= {turn.id: turn for turn in view.turns if not turn.is_running}
                self.rows[view.conversation] = view.rows
            for word in set(view.draft) & set(self.drafts):
                self.drafts[word].places.append(view)
