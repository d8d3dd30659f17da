"""What a route's ids name: things of one owner's, in the state in which that route can act on them."""

import os
from copy import copy
from functools import cached_property
from uuid import uuid4

from django.contrib.auth.models import Group
from django.db import transaction

from conversations.actions import files, presets, shares, trash
from conversations.actions.accounts import invites, users
from conversations.actions.imports import uploads
from conversations.actions.mcp_access import remember_oauth
from conversations.actions.replies import running
from conversations.actions.tree import edits, experiment_steps, labels, pruning, turns
from conversations.core.experiments import NewVariant
from conversations.core.parts import Text, ToolCall
from conversations.models import (
    Cell,
    Connection,
    Experiment,
    McpServer,
    SiteSettings,
    Summary,
    Turn,
    User,
    Variant,
)
from conversations.queries.grids import grid_of
from conversations.tools.mcp.servers import McpAddress
from tests.support.experiments import start_unserved
from tests.support.people import new_user
from tests.support.trees import store_tree

PRIVATE = "private"

_WAITING = {"decide", "/turns/{}/approve", "/turns/{}/deny", "/turns/{}/tool-results"}
_FAILED = {"keep", "/turns/{}/keep"}
_REWRITTEN = {"keep_following", "/turns/{}/keep-following"}
_PRUNED = {"restore", "erase_prune", "/turns/{}/restore", "/trash/turns/{}"}
_TRASHED = {
    *("restore_conversation", "erase_conversation"),
    *("/conversations/{}/restore", "/trash/conversations/{}"),
}
_OF_A_PROMPT = {"file", "shared_file", "admin:review_file", "/turns/{}/files/{}"}


class Belongings:
    """Two branches. `turn_id` ends the shorter, and `other_id` the longer. The rest is made on demand."""

    app_label, provider_id, number, content_type_id = "conversations", "sso", 0, 1
    issuer, row = "unknown", 0
    # It has no default address, so nothing is called unless a test gives one.
    source_name = "server"

    def __init__(self, owner, route=""):
        self.owner, self.route = owner, route
        self.conversation, stored = store_tree(owner, [None, 0, 1, 2, 3, 4], [PRIVATE] * 6)
        self.conversation_id, self.root_id, self.other_id = self.conversation.id, stored[0].id, stored[-1].id
        upload = files.store_upload(owner, "a.txt", PRIVATE.encode())
        added = turns.send(
            owner, self.conversation_id, stored[1].id, [Text(text=PRIVATE)], uploads=[upload.id]
        )
        [self.reply] = added.replies
        self._end_reply()
        self._prompt_id, self.sha256 = added.turn.id, upload.part.sha256
        Summary.objects.create(last_turn=self.reply, text=PRIVATE, tokens=2)
        labels.set_main_line(owner, self.conversation_id, self.other_id)
        if route in _REWRITTEN:
            self.reply = edits.edit(owner, stored[3].id, PRIVATE).tip
            Turn.objects.filter(pk=self.reply.id).update(instruction="Shorter")
        if route in _PRUNED:
            pruning.prune(owner, self.conversation_id, [self.turn_id])
        if route in _TRASHED:
            trash.trash_conversation(owner, self.conversation_id)

    def _end_reply(self):
        parts, ending = [Text(text=PRIVATE)], running.Ending("complete", "length")
        if self.route in _WAITING:
            parts, ending = [ToolCall(id="call", name="tool", arguments="{}")], running.Ending("waiting")
        if self.route.endswith("tool-results"):
            Turn.objects.filter(pk=self.reply.pk).update(client_tools=["tool"])
        running.finish_reply(
            self.reply, running.INTERRUPTED if self.route in _FAILED else ending, parts, None
        )

    def lent_to(self, route):
        """The same conversation, for a route that leaves it as it is."""
        lent = copy(self)
        lent.route = route
        return lent

    def as_stored(self):
        """Equal before and after a request that changed none of it."""
        owner, chat = self.owner, self.conversation
        tables = [owner.conversations, owner.uploads, owner.presets, owner.api_tokens, owner.imports]
        tables += [chat.turns, chat.labels, chat.flags, chat.replays, chat.shares, self.reply.summaries]
        tables += [owner.saved_prompts, User.objects.filter(pk=owner.pk), SiteSettings.objects]
        tables += [chat.experiments, Variant.objects.filter(experiment__conversation=chat)]
        tables += [Cell.objects.filter(reply__conversation=chat)]
        stored = [list(rows.order_by("pk").values()) for rows in tables]
        # The server fills in the lists of models and tools whenever it likes.
        connections = Connection.objects.filter(from_environment=False).values("base_url", "model_overrides")
        return [*stored, list(connections), list(McpServer.objects.values("url", "trusted_tools"))]

    @property
    def turn_id(self):
        if self.route.endswith("edit-and-replay"):
            return self.root_id
        return self._prompt_id if self.route in _OF_A_PROMPT else self.reply.id

    @cached_property
    def upload_id(self):
        return files.store_upload(self.owner, "draft.txt", b"draft").id

    @cached_property
    def token(self):
        if self.route == "invite":
            return invites.issue(new_user(admin=True))
        return shares.share(self.owner, self.reply.id, title=PRIVATE).token

    @cached_property
    def token_id(self):
        users.create_api_token(self.owner, PRIVATE)
        return self.owner.api_tokens.get(name=PRIVATE).pk

    @cached_property
    def preset_id(self):
        return presets.save_preset(self.conversation.owner, self.conversation_id, PRIVATE).pk

    @cached_property
    def prompt_id(self):
        return self.owner.saved_prompts.create(name=PRIVATE, text=PRIVATE).pk

    @cached_property
    def import_id(self):
        job = uploads.begin(self.owner, [("a.json", 2)])
        uploads.add_chunk(self.owner, job.id, 0, b"[]")
        return job.id

    @cached_property
    def replay_id(self):
        steps = {"first_depth": 2, "tip": self.reply, "remaining": [], "call_count": 1}
        return self.conversation.replays.create(id=self.reply.id, status="stopped", **steps).id

    @cached_property
    def experiment_id(self):
        """Of one row, in which the first cell is complete and the second has failed."""
        experiment_id, variants = uuid4(), [NewVariant(PRIVATE), NewVariant()]
        with transaction.atomic():
            added = start_unserved(
                self.owner, self.reply.id, variants, experiment_id=experiment_id, from_id=self._prompt_id
            )
            endings = [running.Ending("complete"), running.Ending("failed")]
            for reply, ending in zip(added.replies, endings, strict=True):
                running.finish_reply(reply, ending, Turn.objects.get(pk=self._prompt_id).parts, None)
            experiment_steps.advance(self.conversation, Variant.objects.filter(experiment=experiment_id))
        return experiment_id

    @cached_property
    def variant_id(self):
        return Variant.objects.filter(experiment=self.experiment_id)[0].pk

    @property
    def cell_key(self):
        return grid_of(Experiment.objects.get(pk=self.experiment_id)).rows[0].cells[1].key

    @cached_property
    def flag_id(self):
        return self.conversation.flags.create(
            turn=self.reply, source="report", reason="x", status="resolved"
        ).pk

    @cached_property
    def name(self):
        """Of a connection or an MCP server, whose address is the fake provider's."""
        address = os.environ["OPENAI_BASE_URL"]
        if self.route in ("mcp_sign_in", "mcp_callback"):
            server = McpServer.objects.create(name="spare", url=address)
            remember_oauth(McpAddress(server.name, address), "", ["http://127.0.0.1"])
            return server.name
        if self.route.endswith("mcp_server"):
            return McpServer.objects.create(name="spare", url=address).name
        return Connection.objects.create(name="spare", kind="compatible", base_url=address).name

    @cached_property
    def person_id(self):
        return new_user().pk

    @cached_property
    def group_id(self):
        return Group.objects.create(name=uuid4().hex).pk

    @cached_property
    def invite_id(self):
        return invites.usable(invites.issue(new_user(admin=True))).pk

    @cached_property
    def allowance_id(self):
        return self.owner.allowances.create().pk
