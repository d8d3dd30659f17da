"""Sending a branch's prompts again."""

from itertools import takewhile

from tests.walk.intent import Replay
from tests.walk.operations.registry import operation
from tests.walk.operations.writing import MODELS, maybe_pick_a_model
from tests.walk.person import need
from tests.walk.views import facts_of, words_of
from tests.walk.words import starts_with


def prompts_of(turns):
    return words_of(turn for turn in turns if not turn.is_reply)


def branch_of(me, turn):
    """The turns above this one, and those from it down to the end."""
    path = me.path_to(need(me.view.thread_of(turn))[-1])[1]
    index = [each.id for each in path].index(turn.id)
    return path[:index], path[index:]


def starts_a_replay(me, models, prompts):
    me.intent.replays = [Replay(me.name, models, prompts)]
    me.intent.moves = me.intent.moves_labels = True
    me.walk.provider.plan(me.step.ending, only_call=me.number() % 2)


def expect_a_copy(me, above, first, rest):
    """`first` has the words of the prompt that it starts with. It ends with the last prompt that is sent."""
    last = max((index for index, turn in enumerate(rest) if turn.role == "user" and turn.is_sent), default=-1)
    rest = [*rest[: last + 1], *takewhile(lambda turn: turn.is_reply, rest[last + 1 :])]
    prompts, facts = prompts_of(above) + first + prompts_of(rest), set(facts_of(rest))

    def is_done(now):
        return not now.replays and not now.has_columns

    me.walk.ledger.mended.pop(me.view.conversation, None)
    me.goes_to(words_of(above) + first)
    me.expect(
        "replays-its-branch",
        f"the new branch has the prompts {prompts}",
        lambda now: not is_done(now) or starts_with(prompts_of(now.turns), prompts),
    )
    me.expect(
        "fact-follows",
        f"{sorted(facts)} are still pinned",
        lambda now: not is_done(now) or facts <= set(facts_of(now.turns)),
    )


@operation(2.5)
def replay_from_here(me):
    turn = me.turn_with("Replay from here…")
    above, below = branch_of(me, turn)
    me.open(turn.region, "Replay from here…")
    models = maybe_pick_a_model(me, "dialog")
    yield
    # It may take in what the branch has gained since.
    starts_a_replay(
        me, models, prompts_of(above) + max(prompts_of(below), prompts_of(branch_of(me, turn)[1]), key=len)
    )
    me.submit("Replay")
    expect_a_copy(me, above, prompts_of([turn]), below if turn.is_reply else below[1:])
    me.keeps_columns(turn)


@operation(2)
def save_and_replay(me):
    turn = me.turn_with("Edit", lambda turn: turn.role != "note" and not me.is_an_end(turn))
    editor, word = f"editor:{turn.id}", me.word("rewrite" if turn.is_reply else "ask")
    need(any(each.role == "user" for each in branch_of(me, turn)[1][1:]) and not me.view.form(editor))
    me.open(turn.region, "Edit", editor)
    me.type(editor, "Edited text", word)
    yield
    first = [] if turn.is_reply else [word]
    above, below = branch_of(me, turn)
    starts_a_replay(me, me.form(editor).models or MODELS, prompts_of(above) + first + prompts_of(below[1:]))
    me.submit("Save and replay what follows", editor)
    expect_a_copy(me, above, first, below[1:])
    me.keeps_columns(turn)


@operation(8)
def go_on_with_the_replay(me):
    need(any("Go on" in banner for banner in me.view.replays))
    # It would wait for a running Continue or take, and the ledger cannot tell whose the next calls are.
    held = me.walk.provider.held_in(me.view.conversation)
    need(all(each.replay for each in held))
    # The picker describes the open branch, so it need not apply to a replay that is elsewhere.
    is_elsewhere = any("Show" in banner for banner in me.view.replays)
    starts_a_replay(me, MODELS if is_elsewhere or me.view.has_columns else me.view.models[:1], None)
    me.command("replays", "Go on")
    old, new = me.walk.ledger.mended.pop(me.view.conversation, (None, None))
    if new in me.view.words and len(me.view.replays) == 1:
        me.expect("goes-on-from-the-edit", f"{new} stands for {old}", lambda now: new in now.words)


@operation(8)
def stop_the_replay(me):
    running = need(sum("Stop the replay" in banner for banner in me.view.replays))
    me.command("replays", "Stop the replay")

    def has_stopped(now):
        return sum("Stop the replay" in banner for banner in now.replays) < running

    me.expect("stops", "the replay has stopped", has_stopped)
