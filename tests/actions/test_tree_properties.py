"""Random operations on a stored tree, compared after each with a tree kept in a plain dictionary."""

import random
import re
from dataclasses import dataclass, replace
from itertools import groupby

import pytest
from django.db import transaction

from conversations.actions.changes import changing
from conversations.actions.conversations import create_conversation
from conversations.actions.imports.chat import import_chat
from conversations.actions.replies import running
from conversations.actions.tree import (
    carrying,
    continuing,
    edits,
    experiment_steps,
    labels,
    notes,
    pruning,
    replays,
    split,
    turns,
)
from conversations.actions.tree.growth import Added
from conversations.actions.tree.places import remember_place
from conversations.context.history import CONTINUE, OPENING
from conversations.core.errors import Invalid
from conversations.core.experiments import NewVariant
from conversations.core.parts import Text
from conversations.formats.chats.chat import Found
from conversations.models import Conversation, Turn, Variant
from conversations.queries.paths import ids_to, path_to
from conversations.queries.places import find_place
from conversations.queries.requests import request_of
from conversations.queries.snapshots import snapshot_of
from conversations.queries.tangents import sources_of
from conversations.rendering.passages import Passage
from tests.fake_provider.dialect import text_of
from tests.support.experiments import start_unserved
from tests.support.jobs import finish_jobs, make_every_job_big
from tests.support.models import MODELS
from tests.support.trees import assert_sound, recount_branches


@dataclass
class Node:
    parent: object
    role: str
    text: str
    status: str = "complete"
    model: str = ""


class SimpleTree:
    def __init__(self):
        self.nodes = {}
        self.choices = {}
        self.trash = []

    @property
    def kept(self):
        return [key for key in self.nodes if not any(key in batch for batch in self.trash)]

    def prune(self, keys):
        self.trash.append(set(keys))

    def restore(self, key):
        self.trash = [batch for batch in self.trash if batch.isdisjoint(self.path(key))]
        for orphan in self.kept:
            if self.nodes[orphan].parent not in (None, *self.kept):
                return self.restore(orphan)
        return None

    def path(self, key):
        return [] if key is None else [*self.path(self.nodes[key].parent), key]

    def add(self, key, node):
        self.nodes[key] = node
        self.open(key)

    def open(self, key):
        self.choices.update((self.nodes[step].parent, step) for step in self.path(key))

    def leaf_below(self, key):
        return self.leaf_below(self.choices[key]) if self.choices.get(key) in self.kept else key

    def last_to_answer(self, keys, default):
        nodes = [self.nodes[key] for key in keys]
        return [default, *(node.model for node in nodes if node.model and node.status != "failed")][-1]

    def history(self, key):
        nodes = [self.nodes[step] for step in self.path(key) if self.nodes[step].status != "failed"]
        runs = groupby(nodes, lambda node: "assistant" if node.role == "assistant" else "user")
        return [(role, [node.text for node in run]) for role, run in runs]


def assert_counted(conversation_id):
    stored = Conversation.objects.get(pk=conversation_id)
    assert stored.branches_without_takes == recount_branches(stored.turns.unpruned())


class Trial:
    def __init__(self, user, seed):
        self.user, self.chance, self.simple = user, random.Random(seed), SimpleTree()
        self.conversation = create_conversation(user)
        self.requests = {}

    def words(self):
        return f"words {self.chance.random()}"

    def some_turn(self):
        return self.chance.choice(self.simple.kept)

    def some_models(self):
        return self.chance.choice([[], [], [self.chance.choice(MODELS)]])

    def branch_model(self, key):
        return self.simple.last_to_answer(self.simple.path(key), MODELS[0])

    def finish(self, added, parent, model):
        [reply] = added.replies
        status, text = self.chance.choice(["complete", "complete", "stopped", "failed"]), self.words()
        self.requests[reply.id] = self.simple.history(parent)
        running.finish_reply(reply, running.Ending(status), [Text(text=text)], None)
        self.simple.add(reply.id, Node(parent, "assistant", text, status, model))

    def send_below(self, parent):
        text, models = self.words(), self.some_models()
        added = turns.send(self.user, self.conversation.id, parent, [Text(text=text)], models=models)
        self.simple.add(added.turn.id, Node(parent, "user", text))
        self.finish(added, added.turn.id, (models or [self.branch_model(parent)])[0])

    def send(self):
        self.send_below(self.opened_below(None))

    def fork(self):
        self.send_below(self.some_turn())

    def edit(self):
        key, text = self.some_turn(), self.words()
        old = self.simple.nodes[key]
        below = [each for each in self.simple.kept if self.simple.nodes[each].parent == key]
        chosen = self.simple.choices.get(key)
        asked = self.simple.nodes[chosen if chosen in below else below[-1]].model if below else ""
        model = asked or self.branch_model(old.parent)
        added = edits.edit(self.user, key, text)
        self.simple.add(
            added.turn.id, Node(old.parent, old.role, text, model="" if old.status == "failed" else old.model)
        )
        if old.role == "user":
            self.finish(added, added.turn.id, model)
        else:
            assert added.replies == []

    def correct(self):
        path, text = self.simple.path(self.some_turn()), self.words()
        key, *rest = path[self.chance.randrange(len(path)) :]
        old = self.simple.nodes[key]
        edit = carrying.edit_and_keep(self.user, key, text, path[-1]).turn
        self.simple.add(
            edit.id, Node(old.parent, old.role, text, model="" if old.status == "failed" else old.model)
        )
        copies = list(path_to(carrying.last_carried(self.user, edit, path[-1]).id))[edit.depth + 1 :]
        for original, copy, parent in zip(rest, copies, [edit, *copies][: len(rest)], strict=True):
            self.simple.add(copy.id, replace(self.simple.nodes[original], parent=parent.id))

    def regenerate(self):
        key, models = self.some_turn(), self.some_models()
        old = self.simple.nodes[key]
        parent = old.parent if old.role == "assistant" else key
        model = (models or [old.model or self.branch_model(key)])[0]
        self.finish(turns.regenerate(self.user, key, models=models), parent, model)

    def open(self):
        key = self.some_turn()
        end = self.opened_below(key)
        remember_place(find_place(self.conversation, key, fork=False))
        self.simple.open(end)
        self.simple.choices.pop(end, None)

    def opened_below(self, key):
        """A leaf, by way of every remembered choice that has not been pruned."""
        end = find_place(self.conversation, key, fork=False).end
        kept, path = self.simple.kept, self.simple.path(end and end.id)
        assert self.simple.leaf_below(key) in [None, *path]
        assert not any(self.simple.nodes[each].parent == (end and end.id) for each in kept)
        return end and end.id

    def split_off(self):
        key = self.some_turn()
        copies = list(path_to(split.split_off(self.user, key).turn.id))
        assert [copy.copied_from_id for copy in copies] == self.simple.path(key)
        assert [copy.text for copy in copies] == [self.simple.nodes[k].text for k in self.simple.path(key)]

    def replay(self):
        last, onto, model = self.some_turn(), self.some_turn(), self.chance.choice(MODELS)
        branch, base = self.simple.path(last), self.simple.path(onto)
        later = branch[len(base) :] if len(base) <= len(branch) else [k for k in branch if k not in base]
        calls, said = [[]] if self.simple.nodes[onto].role == "user" else [], []
        for node in map(self.simple.nodes.get, later):
            if node.role != "assistant":
                said.append(node)
            elif said:
                calls, said = [*calls, said], []
        calls += [said] if any(node.role == "user" for node in said) else []
        if not calls:
            with pytest.raises(Invalid):
                replays.start(self.user, last, onto, model=model)
            return
        # One transaction, so that a server on this database cannot take the next step first.
        with transaction.atomic():
            added = replays.start(self.user, last, onto, model=model)
            for said in calls:
                copies = list(path_to(added.tip.id))[-1 - len(said) : -1]
                for copy, node in zip(copies, said, strict=True):
                    self.simple.add(copy.id, Node(onto, node.role, node.text))
                    onto = copy.id
                self.finish(added, onto, model)
                onto, added = added.tip.id, Added(replies=replays.advance_all())
                if self.simple.nodes[onto].status != "complete":
                    break
            assert added.replies == []

    def experiment(self):
        branch, model = self.simple.path(self.some_turn()), self.chance.choice(MODELS)
        nodes = [self.simple.nodes[key] for key in branch]
        if not (prompts := [depth for depth, node in enumerate(nodes) if node.role == "user"]):
            return
        depth, choices = self.chance.choice(prompts), dict(self.simple.choices)
        with transaction.atomic():
            replies = start_unserved(
                self.user, branch[-1], [NewVariant(model=model)], from_id=branch[depth]
            ).replies
            onto, said = nodes[depth].parent, [node for node in nodes[depth:] if node.role != "assistant"]
            for reply in replies:
                for copy in list(path_to(reply.id))[len(self.simple.path(onto)) : -1]:
                    node = said.pop(0)
                    self.simple.add(copy.id, Node(onto, node.role, node.text))
                    onto = copy.id
                self.finish(Added(replies=[reply]), onto, model)
                onto = reply.id
                with changing(self.user, self.conversation.id) as locked:
                    columns = Variant.objects.filter(experiment__conversation=locked, status="running")
                    replies += experiment_steps.advance(locked, columns)
        assert self.simple.nodes[onto].status != "complete" or all(node.role == "note" for node in said)
        # It moves nobody: only its own turns have new choices.
        own = self.simple.path(onto)[depth:]
        self.simple.choices = choices | {key: self.simple.choices[key] for key in own[:-1]}

    def bring_back(self):
        parent, source, text = self.some_turn(), self.some_turn(), self.words()
        own = [key for key in self.simple.path(source) if key not in self.simple.path(parent)]
        if not own:
            with pytest.raises(Invalid):
                notes.bring_back(self.user, parent, [source], text)
            return
        note = notes.bring_back(self.user, parent, [source], text).turn
        assert [turn.id for turn in sources_of(note)[0].turns] == own
        self.simple.add(note.id, Node(parent, "note", text))

    def prune(self):
        key = self.some_turn()
        self.simple.prune(k for k in self.simple.kept if key in self.simple.path(k))
        assert pruning.prune(self.user, self.conversation.id, [key]).turn_count == len(self.simple.trash[-1])

    def keep_only(self):
        key = self.some_turn()
        if others := set(self.simple.kept) - set(self.simple.path(key)):
            pruning.keep_only_path(self.user, key)
            self.simple.prune(others)

    def restore(self):
        if pruned := [key for key in self.simple.nodes if key not in self.simple.kept]:
            key = self.chance.choice(pruned)
            pruning.restore(self.user, key)
            self.simple.restore(key)

    def compare(self):
        self.conversation.refresh_from_db()
        stored = self.conversation.turns.order_by("sequence")
        assert [(t.id, Node(t.parent_id, t.role, t.text, t.status, t.model)) for t in stored] == list(
            self.simple.nodes.items()
        )
        kept = self.simple.kept
        assert [turn.id for turn in stored.unpruned()] == kept
        leaves = set(kept) - {self.simple.nodes[key].parent for key in kept}
        assert (self.conversation.turn_count, self.conversation.branch_count) == (len(kept), len(leaves))
        assert_counted(self.conversation.id)
        self.opened_below(None)


@pytest.mark.parametrize("seed", range(8))
def test_the_stored_tree_follows_the_simple_one(user, seed, monkeypatch):
    if seed % 2:
        make_every_job_big(monkeypatch)
    trial = Trial(user, seed)
    trial.send()
    operations = [trial.send, trial.fork, trial.edit, trial.regenerate, trial.open, trial.split_off]
    operations += [trial.replay, trial.bring_back, trial.prune, trial.keep_only, trial.restore, trial.correct]
    operations += [trial.experiment]
    for operation in trial.chance.choices(operations, weights=[4, 3, 2, 2, 2, 1, 3, 2, 2, 1, 3, 2, 2], k=60):
        (operation if trial.simple.kept else trial.send)()
        trial.compare()
    for reply_id, history in trial.requests.items():
        messages = request_of(Turn.objects.get(pk=reply_id)).request.messages
        sent = [(message["role"], text_of(message["content"])) for message in messages]
        said = [
            (role, re.findall(r"words [\de.-]+", text))
            for role, text in sent
            if text not in (OPENING, CONTINUE)
        ]
        assert said == history


@pytest.mark.differs_on_services
@pytest.mark.parametrize("seed", range(4))
def test_the_counts_hold_for_any_order_of_roles_and_in_a_copy_that_is_imported_again(
    user, stranger, seed, monkeypatch
):
    if seed % 2:
        make_every_job_big(monkeypatch)
    chance, conversation, words = random.Random(seed), create_conversation(user), [Text(text="Words")]

    def stop(added):
        for reply in added.replies:
            running.finish_reply(reply, running.Ending("stopped"), words, None)

    def write(turn):
        role = chance.choice(["user", "assistant", "assistant", "note"])
        turns.send(user, conversation.id, turn and turn.id, words, role=role, reply=False)

    def regenerate(turn):
        added = turns.regenerate(user, turn.id) if turn.parent_id else Added()
        stop(added)
        if added.replies and chance.random() < 0.5:
            stop(continuing.continue_reply(user, added.tip.id))

    def correct(turn):
        carrying.edit_and_keep(
            user, chance.choice(ids_to(turn.id)), "Words", turn.id, whole=chance.random() < 0.5
        )
        finish_jobs()
        assert_sound(conversation.id)

    def restore(_):
        if trashed := list(conversation.turns.in_trash().order_by("sequence")):
            pruning.restore(user, chance.choice(trashed).id)

    def import_again(_):
        conversation.refresh_from_db()
        found = Found(snapshot_of(conversation), "a file", is_native=True)
        assert_counted(import_chat(stranger, found, MODELS[0]).conversation_id)

    operations = {
        write: 8,
        lambda _: write(None): 1,
        lambda turn: stop(turns.ask_about(user, turn.id, Passage("Words"), "Why?")): 1,
        lambda turn: pruning.prune(user, conversation.id, [turn.id]): 2,
        lambda turn: assert_counted(split.split_off(user, turn.id).turn.conversation_id): 1,
        regenerate: 3,
        correct: 2,
        lambda turn: labels.name_branch(user, turn.id, "A name", whole=chance.random() < 0.5): 1,
        restore: 2,
        import_again: 2,
    }
    for operation in chance.choices(list(operations), list(operations.values()), k=60):
        kept = list(conversation.turns.unpruned().order_by("sequence"))
        operation(chance.choice(kept)) if kept else write(None)
        assert_counted(conversation.id)
