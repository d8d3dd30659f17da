"""Changing a branch's own setup. The conversation's is in marks.py."""

from tests.walk.operations.registry import operation
from tests.walk.operations.replays import branch_of, expect_a_copy, prompts_of, starts_a_replay
from tests.walk.operations.writing import another_take, each_of, maybe_pick_a_model
from tests.walk.person import need
from tests.walk.setups import PROMPT, TEMPERATURE
from tests.walk.tab import Wrong


def new_value(me, label):
    """One that nothing else has. The conversation's temperatures are below 1."""
    word = me.word("rule")
    return word if label == PROMPT else f"1.{word[-3:]}1"


def _change_a_field(me):
    """Returns its label, and its value, or None if it is to follow the conversation's."""
    label = me.pick([TEMPERATURE, PROMPT])
    giving_back = f"Use the conversation’s {label.lower()}"
    if giving_back in me.form().text and me.number() % 2:
        me.story.append(f"ticks {me.tab.do('tickNamed', 'dialog', giving_back)}")
        return label, None
    me.type("dialog", label, value := new_value(me, label))
    return label, value


def _as_shown(me, label, value):
    settings = me.walk.ledger.settings[me.view.conversation]
    own = {PROMPT: " ".join(settings.get("system_prompt", [])), TEMPERATURE: str(settings.get("temperature"))}
    return {label: own[label] if value is None else value}


@operation(4)
def change_this_branch(me):
    if me.view.pending:
        me.press("pending", "Edit the change to the setup")
    else:
        me.open("header", "Conversation settings")
        me.press("dialog", "Change (this branch|these branches) alone…")
    me.waits_for("dialog", "Apply")
    label, value = _change_a_field(me)
    yield
    change = _as_shown(me, label, value)
    base = me.setup_of((me.path_to(need(me.view.threads[0])[-1])[0], []))
    me.submit("Apply")

    def waits(now):
        # A column does not show the rules above it.
        if now.has_columns and value is None:
            return True
        setup = base.below([] if now.has_columns else now.turns).changed_by(now.pending)
        return setup == setup.changed_by(change)

    me.expect("pending-setup", f"the next message will have {change}", waits)


@operation(1)
def remove_the_pending_change(me):
    need(me.view.pending)
    me.press("pending", "Remove the change to the setup")
    me.expect("pending-setup", "no change waits", lambda now: not now.pending)


@operation(3.5)
def change_setup_from_here(me):
    turn = me.turn_with("Change setup from here…", lambda turn: turn.is_reply)
    # Words that were left in its dialog would be saved too.
    need(turn.id not in me.walk.ledger.retaken)
    shown, follows = me.setup_of(me.path_to(turn)), branch_of(me, turn)[1]
    form = me.open(turn.region, "Change setup from here…")
    me.walk.ledger.retaken.add(turn.id)
    if shown.changed_by(form.fields) != shown:
        raise Wrong("setup", f"the thread shows {shown}, and the dialog has {form.fields}")
    label, value = _change_a_field(me)
    models = maybe_pick_a_model(me, "dialog")
    replays = "Replay what follows" in form.text and me.number() % 2
    if replays:
        me.story.append(f"ticks {me.tab.do('tickNamed', 'dialog', 'Replay what follows')}")
    yield
    change = _as_shown(me, label, value)
    if not replays:
        another_take(me, turn, each_of(models), change=change)
        me.submit("Add a take")
        return
    above, below = branch_of(me, turn)
    base = me.setup_of((me.path_to(turn)[0], []))
    starts_a_replay(me, models, prompts_of(above) + max(prompts_of(follows), prompts_of(below), key=len))
    me.submit("Add a take")
    expect_a_copy(me, above, [], below)
    me.keeps_columns(turn)

    def holds(now):
        setup = base.below(now.turns)
        return now.has_columns or setup == setup.changed_by(change)

    me.expect("setup", f"{change} holds to the end of the new branch", holds)
