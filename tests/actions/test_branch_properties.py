"""Whatever is done to a tree, each branch stays one run of turns, and its marks stay on it."""

import random
from contextlib import suppress

import pytest

from conversations.actions.conversations import create_conversation
from conversations.actions.replies import running
from conversations.actions.tree import branches, continuing, edits, labels, pruning, turns
from conversations.core.errors import Conflict
from conversations.core.parts import Text
from conversations.queries.branches import is_an_end, labels_of
from conversations.queries.paths import ids_to
from conversations.rendering.passages import Passage
from tests.support.models import MODELS
from tests.support.trees import assert_sound

WORDS = [Text(text="Words")]


@pytest.mark.parametrize("seed", [0, 1, 5, 13])
def test_branches_stay_sound(user, seed):
    chance, conversation = random.Random(seed), create_conversation(user)
    live, key = conversation.turns.unpruned().order_by("sequence"), conversation.id

    def restore(_turn):
        for turn in chance.sample(pruned := list(conversation.turns.in_trash()), min(1, len(pruned))):
            pruning.restore(user, turn.id)

    def prune_and_undo(turn):
        before = labels_of(conversation)
        pruning.restore(user, pruning.prune(user, key, [turn.id]).turn_id)
        assert labels_of(conversation) == before

    def ask(turn):
        before = labels_of(conversation)
        turns.ask_about(user, turn.id, Passage("Words"), "Why?")
        assert labels_of(conversation) == before

    def grow_main(turn):
        if end_id := labels_of(conversation).main_line:
            turns.send(user, key, end_id, WORDS, models=MODELS[:2])
            assert ids_to(labels_of(conversation).main_line)[-3] == end_id

    def name(turn):
        labels.name_branch(user, turn.id, f"name {chance.random()}", whole=chance.random() < 0.5)

    adding = [
        lambda turn: turns.send(user, key, turn.id, WORDS, models=MODELS[: chance.randint(1, 3)]),
        lambda turn: edits.edit(user, turn.id, "Edited"),
        lambda turn: turns.regenerate(user, turn.id),
        lambda turn: continuing.continue_reply(user, turn.id),
        lambda turn: branches.go_on_with(user, turn.id, [each.id for each in live.all()]),
        *(ask, grow_main, prune_and_undo),
    ]
    others = [
        lambda turn: labels.set_main_line(user, key, turn.id, whole=chance.random() < 0.5),
        lambda turn: pruning.prune(user, key, [turn.id]),
        *(name, name, restore),
    ]
    for _ in range(80):
        if not live.exists():
            turns.send(user, key, None, WORDS, reply=False)
        operation, before = chance.choice(adding + others), labels_of(conversation)
        with suppress(Conflict):
            operation(chance.choice(list(live.all())[-8:]))
        for reply in conversation.turns.unfinished():
            running.finish_reply(reply, running.Ending(chance.choice(["complete", "stopped"])), WORDS, None)
        assert_sound(key)
        after = labels_of(conversation)
        assert all(map(is_an_end, live.filter(pk__in=[*after.names, after.main_line])))
        if operation in adding:
            assert sorted(after.names.values()) == sorted(before.names.values())
            assert bool(after.main_line) == bool(before.main_line)
