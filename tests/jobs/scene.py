"""One person's small tree, with something for every command to act on."""

from uuid import uuid4

from conversations.actions import shares, trash
from conversations.actions.accounts.leaving import delete_account
from conversations.actions.imports.chat import import_chat
from conversations.actions.review import flags, redaction
from conversations.actions.tree import (
    carrying,
    continuing,
    edits,
    labels,
    marks,
    notes,
    pruning,
    replays,
    split,
    turns,
)
from conversations.actions.tree.places import remember_place
from conversations.core.experiments import NewVariant
from conversations.core.parts import Text
from conversations.formats.chats.chat import Chat, ChatTurn, Found
from conversations.models import SearchEntry, Turn
from conversations.queries import access
from conversations.queries.places import find_place
from conversations.queries.redaction.survey import Survey, target_of
from conversations.queries.review import reviewable_turn
from conversations.rendering.passages import Passage
from conversations.search.index import entries_for
from tests.support.experiments import start_unserved
from tests.support.people import new_user
from tests.support.trees import store_tree

# 0 - 1 - 2 - 3 (cut short) - 7 - 8 (in the trash)
#      |   `- 4 (failed)
#      `- 5 - 6
PARENTS = [None, 0, 1, 2, 2, 1, 5, 3, 7]


class Scene:
    def __init__(self, reviewer):
        self.user, self.reviewer, self.secret = new_user(), reviewer, f"zq{uuid4().hex[:10]}"
        texts = [f"Turn {index} {self.secret}" for index in range(len(PARENTS))]
        conversation, stored = store_tree(self.user, PARENTS, texts)
        SearchEntry.objects.bulk_create(entries_for(stored))
        self.id, self.ids = conversation.id, [turn.id for turn in stored]
        Turn.objects.filter(pk=self.ids[3]).update(finish_reason="length")
        Turn.objects.filter(pk=self.ids[4]).update(status="failed")
        pruning.prune(self.user, self.id, [self.ids[7]])

    def redact(self):
        turn = reviewable_turn(self.reviewer, self.ids[2])
        redaction.redact(self.reviewer, Survey(target_of(turn, [self.secret])), turn)

    def graft(self):
        line = [*map(str, self.ids[:4]), "a", "b", "c"]
        chat_turns = [
            ChatTurn(id=key, parent=parent, role="user", parts=[Text(text=f"Turn {index} {self.secret}")])
            for index, (parent, key) in enumerate(zip([None, *line], line, strict=False))
        ]
        import_chat(self.user, Found(Chat(id=str(self.id), turns=chat_turns), "A file"), "openai/model-a")

    def open(self):
        conversation = access.own_conversation(self.user, self.id)
        remember_place(find_place(conversation, self.ids[4], fork=False))


COMMANDS = {
    "send": lambda s: turns.send(s.user, s.id, s.ids[3], [Text(text="More")]),
    "edit": lambda s: edits.edit(s.user, s.ids[3], "Other words"),
    "correct": lambda s: carrying.edit_and_keep(s.user, s.ids[1], "Other words", s.ids[3]),
    "regenerate": lambda s: turns.regenerate(s.user, s.ids[3]),
    "continue": lambda s: continuing.continue_reply(s.user, s.ids[3]),
    "keep": lambda s: continuing.keep_failed_text(s.user, s.ids[4]),
    "ask": lambda s: turns.ask_about(s.user, s.ids[3], Passage("Turn"), "Why?"),
    "bring back": lambda s: notes.bring_back(s.user, s.ids[3], [s.ids[6]], "A note"),
    "replay": lambda s: replays.start(s.user, s.ids[6], s.ids[3], from_id=s.ids[5]),
    "experiment": lambda s: start_unserved(s.user, s.ids[3], [NewVariant()] * 2, from_id=s.ids[2]),
    "fact": lambda s: marks.pin_fact(s.user, s.ids[3], "A fact"),
    "name": lambda s: labels.name_branch(s.user, s.ids[3], "A name"),
    "flag": lambda s: flags.flag_turn(s.reviewer, s.ids[8], "A reason"),
    "share": lambda s: shares.share(s.user, s.ids[3], whole_tree=True),
    "open": Scene.open,
    "split": lambda s: split.split_off(s.user, s.ids[3]),
    "prune": lambda s: pruning.prune(s.user, s.id, [s.ids[2]]),
    "keep only": lambda s: pruning.keep_only_path(s.user, s.ids[6]),
    "restore": lambda s: pruning.restore(s.user, s.ids[8]),
    "erase": lambda s: trash.erase_prune(s.user, s.ids[8]),
    "empty trash": lambda s: trash.empty_trash(s.user),
    "delete": lambda s: trash.trash_conversation(s.user, s.id),
    "graft": Scene.graft,
    "redact": Scene.redact,
    "leave": lambda s: delete_account(s.user),
}
BIG_JOBS = ["prune", "keep only", "restore", "erase", "empty trash", "split", "graft", "redact", "leave"]
BIG_JOBS += ["correct"]
