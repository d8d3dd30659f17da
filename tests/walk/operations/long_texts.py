"""Correcting a turn, going on from a word, and reading a branch as one text."""

from dataclasses import replace

from tests.walk.operations.registry import operation
from tests.walk.operations.replays import branch_of
from tests.walk.operations.writing import models_for
from tests.walk.person import need
from tests.walk.places import is_still_at
from tests.walk.views import facts_of, words_of
from tests.walk.words import words_in


@operation(3)
def save_and_keep(me):
    turn = me.turn_with("Edit", lambda turn: not me.is_an_end(turn) and not me.view.form(f"editor:{turn.id}"))
    editor = f"editor:{turn.id}"
    word = me.word({"user": "ask", "assistant": "rewrite", "note": "note"}[turn.role])
    me.open(turn.region, "Edit", editor)
    me.type(editor, "Edited text", word)
    yield
    view = me.view
    above, (_, *below) = branch_of(me, turn)
    me.submit("Save and keep what follows", editor)
    me.goes_to([*words_of(above), word, *words_of(below)])
    me.keeps_columns(turn)
    me.keeps_labels()

    def standing(turns):
        return [(each.setup, each.marks, each.instruction, each.status) for each in turns]

    def is_carried(now):
        copies = now.turns[len(above) + 1 :]
        return now.has_columns or (
            standing(copies) == standing(below) and all(each.is_carried for each in copies)
        )

    me.expect("carried", f"{standing(below)} are below it, written before the edit", is_carried)
    if not view.has_columns:
        setups = [each.setup for each in view.turns]
        me.expect(
            "setup", f"the rules are still {setups}", lambda now: [each.setup for each in now.turns] == setups
        )
        me.expect("draft-hidden", f"{view.draft} is still in the box", lambda now: now.draft == view.draft)


def _goes_on_from(me, turn, kept, models):
    """A new take has the text `kept`, and then whatever the model adds."""
    system_prompt, path = me.path_to(turn)
    start = replace(path[-1], text=kept, status="complete", is_sent=True, fact="", instruction="")
    # Whether it has the original's instruction is the page's to say.
    wishes = words_in(path[-1].instruction)
    optional = [
        *facts_of(path[-1:]),
        *wishes,
        *(word for wish in wishes for word in me.walk.ledger.reworked[wish]),
    ]
    me.asks((system_prompt, [*path[:-1], start]), models=[models], answered=True, optional=optional)
    me.goes_to([*words_of(path[:-1]), *words_in(kept)])
    me.keeps_columns(turn)
    me.intent.moves_labels = True
    if me.is_an_end(turn):
        me.intent.replaces = turn
        me.keeps_labels()


@operation(3)
def save_and_continue(me):
    turn = me.turn_with("Edit", lambda turn: turn.is_reply and not me.view.form(f"editor:{turn.id}"))
    editor, text = f"editor:{turn.id}", f"{me.word('rewrite')} {me.word('rewrite')}"
    me.open(turn.region, "Edit", editor)
    me.type(editor, "Edited text", text)
    yield
    _goes_on_from(me, turn, text, models_for(me, turn))
    me.submit("Save and continue", editor)


@operation(4)
def continue_from_here(me):
    def is_long(turn):
        return turn.is_reply and not turn.is_running and " " in turn.text

    # Only a reply that was edited and continued has more than one word. Any other is written again whole.
    has_a_long_one = any(map(is_long, me.view.turns))
    need(has_a_long_one or me.number() % 3 == 0)
    turn = me.turn_with("Fork here", is_long if has_a_long_one else lambda turn: turn.is_reply and turn.words)
    words = turn.text.split()
    at = me.pick(range(len(words)))
    me.tab.do("selectWord", turn.region, words_in(words[at])[0])
    me.story.append(f"selects {words[at]}")
    me.waits_for("page", "Continue from here")
    _goes_on_from(me, turn, " ".join(words[:at]), models_for(me, turn))
    me.command("page", "Continue from here")


@operation(30)
def keep_what_followed(me):
    turn = me.turn_with("Keep what followed")
    view, path = me.view, me.path_to(turn)[1]
    me.command(turn.region, "Keep what followed")
    me.goes_to(words_of(path))
    me.keeps_columns(turn)
    me.intent.moves_labels = True
    me.intent.may_be_refused |= any(row.is_running for row in view.rows)
    known = {word for row in view.rows for word in row.words}

    def is_carried(now):
        copies = now.turns[len(path) :]
        are_copies = all(each.is_carried and set(each.words[:1]) <= known for each in copies)
        return now.has_columns or (copies and are_copies)

    def keeps_labels(now):
        # A side question among the copies is a branch of its own.
        is_aside = any(each.is_question for each in now.turns[len(path) :])
        return now.has_columns or view.is_fork or is_aside or view.labels <= now.labels

    me.expect("label-follows", f"the branch is still marked {sorted(view.labels)}", keeps_labels)
    me.expect("carried", "turns that were on the map are below it, written before the edit", is_carried)
    # An empty box gets any message that waited at the old end.
    if view.draft and not view.has_columns:
        me.expect("draft-hidden", f"{view.draft} is still in the box", lambda now: now.draft == view.draft)


def is_reading(url):
    return "/read/" in url


@operation(1)
def read_as_one_text(me):
    view, page = me.view, me.tab.page
    need(view.turns and not view.has_columns and not view.forms and not view.can_stop)
    replies = words_of(turn for turn in view.turns if turn.is_reply)
    # The chat rewrites its own address too, which counts as a navigation.
    with page.expect_navigation(url=is_reading):
        me.tab.do("follow", "header", "Read as one text")
    me.story.append("reads it as one text")
    me.sees("one-text", f"it has {replies}", "passages", lambda seen: words_in(" ".join(seen)) == replies)
    if goes_back := me.number() % 2:
        page.go_back()
    else:
        with page.expect_navigation(url=lambda url: not is_reading(url)):
            me.tab.do("follow", "page", "Chat")
    me.story.append("presses Back" if goes_back else "presses Chat")
    me.intent.moves = me.intent.only_looks = True
    me.expect("arrives", f"the tab is back at {view}", lambda now: is_still_at(view, now))
    # A page that loads with no draft of its own shows the other tab's.
    if view.draft:
        me.expect("draft-hidden", f"{view.draft} is still in the box", lambda now: now.draft == view.draft)
