"""What a tab shows, as plain values. markup.js fills them."""

from dataclasses import dataclass
from functools import cached_property

from tests.walk.words import words_in


@dataclass
class Turn:
    id: str
    role: str
    status: str
    text: str
    fact: str
    setup: dict[str, str]
    """What the rules above it change."""
    instruction: str
    is_carried: bool
    is_sent: bool
    is_starred: bool
    model: str
    pager: str
    controls: list[str]

    @cached_property
    def words(self):
        return words_in(self.text)

    @property
    def region(self):
        return f"turn:{self.id}"

    @property
    def is_reply(self):
        return self.role == "assistant"

    @property
    def is_running(self):
        return self.status == "streaming"

    @property
    def is_question(self):
        return any(word.startswith("question") for word in self.words)

    @property
    def marks(self):
        """Those that a person gave it."""
        given = {
            "starred": self.is_starred,
            "pinned": "Send only if it fits" in self.controls,
            "left out": "Put back" in self.controls,
        }
        return {mark for mark, is_given in given.items() if is_given} | set(words_in(self.fact))


def words_of(turns):
    return [word for turn in turns for word in turn.words]


def facts_of(turns):
    return [word for turn in turns for word in words_in(turn.fact)]


@dataclass
class Served:
    """The part of a page that the server draws."""

    title: str
    name: str
    is_main: bool
    is_fork: bool
    system_prompt: str
    threads: list[list[Turn]]
    """One, or one for each column."""
    headings: list[str]
    replays: list[str]
    can_stop: bool
    chats: list[list[str]]

    def __post_init__(self):
        self.threads = [[Turn(**turn) for turn in thread] for thread in self.threads]

    @property
    def has_columns(self):
        return bool(self.headings)

    @cached_property
    def turns(self):
        return [turn for thread in self.threads for turn in thread]

    @cached_property
    def words(self):
        return words_of(self.turns)

    @property
    def labels(self):
        return {*words_in(self.name), *(["main"] if self.is_main else [])}

    def thread_of(self, turn):
        return next((thread for thread in self.threads if turn.id in [each.id for each in thread]), [])

    def __str__(self):
        def shown(turn):
            notes = [*sorted(turn.marks), *([] if turn.is_sent else ["not sent"])]
            notes += [f"{label}: {value}" for label, value in turn.setup.items()]
            notes += [] if turn.status == "complete" else [turn.status]
            return (" ".join(turn.words) or "∅") + (f" ({', '.join(notes)})" if notes else "")

        threads = " | ".join(" > ".join(map(shown, thread)) for thread in self.threads)
        notes = [*sorted(self.labels), *(["pending fork"] if self.is_fork else [])]
        return f"[{threads}]" + "".join(f", {note}" for note in notes)


@dataclass
class Row:
    id: str
    text: str
    badges: list[str]
    is_running: bool
    is_starred: bool

    @property
    def words(self):
        """A take's row starts with its instruction."""
        return [word for word in words_in(self.text) if not word.startswith("wish")]

    @property
    def labels(self):
        return {badge for badge in self.badges if badge == "main" or words_in(badge)}


@dataclass
class Form:
    """An open dialog or editor."""

    region: str
    text: str
    fields: dict[str, str]
    models: list[str]

    @property
    def typed(self):
        return words_in(" ".join(self.fields.values()))


@dataclass
class View(Served):
    conversation: str
    address: str
    entry: str
    """In the tab's history."""
    can_go_back: bool
    can_go_forward: bool
    box: str
    models: list[str]
    pending: dict[str, str]
    """The change to the setup that is shown as waiting for the next message."""
    pending_field: dict
    """Whether one would be sent."""
    forms: list[Form]
    rows: list[Row]
    leads_to_a_draft: bool
    is_gone: bool
    can_restore: bool
    problem: str
    crashes: list[str]
    heard: int
    """The revision that its socket has brought it up to."""
    fresh: Served | None
    fresh_status: int | None
    fresh_revision: int | None

    @property
    def draft(self):
        return words_in(self.box)

    @property
    def dialog(self):
        return self.form("dialog")

    def form(self, region):
        return next((form for form in self.forms if form.region == region), None)

    @property
    def labelled(self):
        """The row of each name, and of "main"."""
        return {label: row for row in self.rows for label in row.labels}

    def __str__(self):
        return super().__str__() + (f", with {self.box!r} in the box" if self.box else "")
