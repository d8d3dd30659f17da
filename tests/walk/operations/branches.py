"""Comparing, joining, pruning and copying branches."""

import re

from tests.walk.operations.registry import operation
from tests.walk.operations.writing import LONGEST_THREAD
from tests.walk.person import need
from tests.walk.views import facts_of, words_of
from tests.walk.words import starts_with, words_in


def tick_a_branch(me):
    words = words_in(me.tab.do("tick", "dialog", me.number()))
    me.story.append(f"ticks the branch with {words}")
    return words


def _opens_columns(me):
    me.intent.moves = me.intent.only_looks = True
    me.expect("compares", "there are columns", lambda now: now.has_columns)


@operation(2.5)
def compare(me):
    need(not me.view.is_fork)
    me.open("header", "Compare")
    tick_a_branch(me)
    yield
    me.submit("Compare")
    _opens_columns(me)


@operation(1)
def compare_versions(me):
    turn = me.turn_with("Compare versions")
    me.press(turn.region, "Compare versions")
    _opens_columns(me)


@operation(1)
def select_and_send_to_all(me):
    """It opens the columns, from which `send` goes on."""
    shown = {turn.id for turn in me.view.turns}
    rows = [
        me.pick(row for row in me.view.rows if (row.id in shown) == is_shown) for is_shown in (True, False)
    ]
    for row in rows:
        me.tab.do("clickRow", row.id, True)
    me.story.append(f"selects the rows {rows[0].text!r} and {rows[1].text!r}")
    me.press("selection", "Send to all")
    _opens_columns(me)


@operation(6)
def go_on_with_this(me):
    view = me.view
    index = me.pick(range(len(view.headings)))
    end = need(view.threads[index])[-1]
    me.goes_to(words_of(me.path_to(end)[1]))
    me.story.append(f"in column {index + 1}")
    me.press(f"column:{index}", "Go on with this")
    me.intent.moves_labels = True
    me.expect("arrives", "there is one thread", lambda now: not now.has_columns)
    ends = {thread[-1].id for thread in view.threads if thread}
    labels = {label for label, row in view.labelled.items() if label in me.fanned_labels and row.id in ends}
    if not view.is_fork:
        me.expect("label-follows-choice", f"{sorted(labels)} came along", lambda now: labels <= now.labels)


@operation(3)
def bring_back(me):
    need(len(me.view.turns) < LONGEST_THREAD)
    me.open("header", "Add from another branch…")
    source, notes = set(tick_a_branch(me)), me.walk.ledger.notes
    strays = [
        word for word in me.open("dialog", "Next").typed if notes.get(word) and not notes[word] & source
    ]
    me.expect("note-sources", f"{strays} stays with its own sources", lambda now: not (strays and source))
    notes[word := me.word("note")] = source
    me.type("dialog", "Note", word)
    if me.number() % 2:
        before = me.form().fields
        me.press("dialog", "Quote the ticked turns")
        me.waits_for_a_change(before)
    words = me.form().typed
    yield
    view = me.view
    me.submit("Add the note")
    me.goes_to(view.words)
    me.expect("arrives", f"the thread ends with {words}", lambda now: words_of(now.turns[-1:]) == words)
    me.keeps_labels()
    me.intent.extends = [] if view.is_fork else view.threads


def _confirm_the_prune(me):
    """Returns what the dialog said."""
    said = me.form().text
    me.submit("Prune")
    me.intent.prunes = int(re.search(r"(\d+) turns?\b", said)[1])
    me.intent.moves = me.intent.moves_labels = True
    return said


@operation(2.5)
def prune(me):
    turn = me.turn_with("Prune…")
    me.open(turn.region, "Prune…")
    yield
    view, thread = me.view, me.view.thread_of(turn)
    above = me.path_to(turn)[1][:-1]
    _confirm_the_prune(me)
    me.intent.drops_labels = set(view.labelled)
    me.expect("pruned", "the turn has gone", lambda now: turn.id not in [row.id for row in now.rows])
    if view.has_columns:
        others = [each[-1].id for each in view.threads if each and each is not thread]
        if thread and thread[0].id != turn.id:
            me.expect(
                "comparison-holds",
                "the comparison holds",
                lambda now: (
                    len(now.threads) == len(view.threads) or not set(others) <= {row.id for row in now.rows}
                ),
            )
        return
    me.expect(
        "arrives", f"the tab shows {words_of(above)}", lambda now: starts_with(now.words, words_of(above))
    )
    if turn.is_question:
        names = view.labels - {"main"}
        me.expect(
            "label-goes", f"{sorted(names)} went with its branch", lambda now: not names & set(now.labelled)
        )
    # A prompt may have begun its branch, whose name then goes with it, unless that is the main line.
    elif above and me.is_an_end(turn) and not turn.pager and (turn.is_reply or view.is_main):
        me.keeps_labels()


@operation(1.5)
def keep_only_this_path(me):
    me.open("header", "Keep only this branch…")
    yield
    view = me.view
    said = _confirm_the_prune(me)
    me.intent.drops_labels = {label for label in view.labelled if label in said}
    me.expect(
        "path-kept", f"the tab still shows {view.words}", lambda now: starts_with(now.words, view.words)
    )


@operation(10)
def undo(me):
    before, after = need(me.pruned)
    need(before.conversation == me.view.conversation)
    me.command("banners", "Undo")
    me.pruned = None
    me.intent.moves = me.intent.only_looks = me.intent.restores = me.intent.moves_labels = True
    ids = {row.id for row in before.rows} - {row.id for row in after.rows}
    names = set(before.labelled) - set(after.labelled) - {"main"}
    me.expect("undone", "the pruned turns are back", lambda now: ids <= {row.id for row in now.rows})
    me.expect("undone", f"{sorted(names)} are back", lambda now: names <= set(now.labelled))


@operation(1)
def split_off(me):
    view, turn = me.view, me.turn_with("Split off")
    system_prompt, path = me.path_to(turn)
    base = me.setup_of((system_prompt, []))
    me.press(turn.region, "Split off")
    me.intent.moves = True
    saved = me.walk.ledger.settings[view.conversation]
    me.intent.settings = {name: value for name, value in saved.items() if name != "title"}

    def is_a_copy(now):
        is_same = now.words == words_of(path) and facts_of(now.turns) == facts_of(path)
        return is_same and len(now.chats) == len(view.chats) + 1

    me.expect("split-off", f"one new conversation has {words_of(path)} and their facts", is_a_copy)
    setup = base.below(path)
    me.expect("setup", f"it ends under {setup}", lambda now: base.below(now.turns) == setup)
