"""A small experiment, from its dialog to going on with a column. It is one step, since it leaves the chat."""

from tests.walk.intent import Ask, shown_as_sent
from tests.walk.operations.registry import operation
from tests.walk.operations.replays import branch_of, prompts_of
from tests.walk.operations.setups import new_value
from tests.walk.operations.writing import LONGEST_THREAD
from tests.walk.person import need
from tests.walk.setups import PROMPT
from tests.walk.views import facts_of, words_of
from tests.walk.words import words_in

# Not the walk's words, since each column's branch is named after its variant.
NAMES = ["Plain", "Other"]
MOST_PROMPTS = 2


def _is_plain(turns):
    roles = [turn.role for turn in turns]
    is_whole = all(turn.is_sent and turn.status == "complete" and not turn.is_question for turn in turns)
    return is_whole and not facts_of(turns) and roles == ["user", "assistant"] * (len(turns) // 2)


def _sees_every_reply(me, prompts):
    def is_full(grid):
        is_done = [cell["status"] for cell in grid["cells"]] == ["complete"] * len(prompts) * len(NAMES)
        return is_done and words_in(" ".join(grid["prompts"])) == prompts

    return me.sees("grid", f"each variant has answered {prompts}", "grid", is_full)


def _retries_a_failure(me):
    """Returns the failed cell's index."""

    def failed(grid):
        return [index for index, cell in enumerate(grid["cells"]) if cell["status"] == "failed"]

    [index] = failed(me.sees("grid", "one cell has failed", "grid", lambda grid: len(failed(grid)) == 1))
    me.command(f"cell:{index}", "Retry")
    return index


def _picks(me, column):
    me.press(f"cell:{column}", "Pick")
    tally = [int(each == column) for each in range(len(NAMES))]

    def is_counted(grid):
        picked = [index for index, cell in enumerate(grid["cells"]) if cell["is_picked"]]
        return (picked, grid["picks"]) == ([column], tally)

    me.sees("pick", f"the tally is {tally}", "grid", is_counted)


@operation(2)
def experiment(me):
    view = me.view
    need(not (view.has_columns or view.forms or view.replays) and len(view.turns) < LONGEST_THREAD)
    last_turns = view.turns[-2 * MOST_PROMPTS :]
    starts = [turn for index, turn in enumerate(last_turns) if _is_plain(last_turns[index:])]
    turn = me.turn_with("Experiment from here…", lambda turn: turn in starts)
    above, below = branch_of(me, turn)
    need(not any(each.is_running or not each.is_sent for each in above))
    # Prompts with no reply between them would share a row.
    need(all(each.is_reply for each in above[-1:]))
    me.open(turn.region, "Experiment from here…")
    me.waits_for("dialog", "Name")
    need("still here" not in me.form().text)
    me.type("dialog", "Name", NAMES[0])
    setups = [me.setup_of((view.system_prompt, view.turns))]
    me.press("dialog", "Add a setup")
    me.type("dialog", "Name", NAMES[1])
    me.type("dialog", PROMPT, rule := new_value(me, PROMPT))
    setups.append(setups[0].changed_by({PROMPT: rule}))

    models = me.form().models
    fails = me.step.ending in ("fails part-way", "is refused")
    me.walk.provider.plan(me.step.ending if fails else "finishes", only_call=0)
    me.submit("Start")
    prompts, retried = prompts_of(below), _retries_a_failure(me) if fails else None
    grid = _sees_every_reply(me, prompts)
    _picks(me, me.pick(range(len(NAMES))))
    if me.number() % 2 == 0:
        prompts.append(me.word("ask"))
        me.type("composer", "Message both", prompts[-1])
        me.command("composer", "Send to all 2")
        grid = _sees_every_reply(me, prompts)

    histories = [shown_as_sent(above) for _ in NAMES]
    for index, cell in enumerate(grid["cells"]):
        row, column = divmod(index, len(NAMES))
        histories[column].append(("user", prompts[row]))
        me.intent.asks += [Ask(list(histories[column]), models, setups[column])] * (1 + (index == retried))
        histories[column] += [("assistant", word) for word in words_in(cell["text"])]

    column = me.pick(range(len(NAMES)))
    me.story.append(f"in column {column + 1}")
    me.press(f"foot:{column}", "Go on with this")
    me.intent.moves = me.intent.asks_elsewhere = True
    words = words_of(above) + [word for _, word in histories[column][len(shown_as_sent(above)) :]]
    me.expect("arrives", f"the thread is {words}", lambda now: now.words == words)
