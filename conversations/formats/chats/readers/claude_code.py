"""Reads Claude Code's sessions, which have a line for each block of a reply, and many that nobody said."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from conversations.core.parts import Text, ToolCall
from conversations.core.vocabulary import Status
from conversations.formats.chats.attachments import Attachments
from conversations.formats.chats.building import build_chat
from conversations.formats.chats.chat import Chat
from conversations.formats.chats.links import parents_first
from conversations.formats.chats.nodes import Node, Result, in_a_line, with_results_apart
from conversations.formats.chats.reader import Outcome, Reader, attempt
from conversations.formats.chats.readers.claude_code_entries import node_of
from conversations.formats.chats.records import Record
from conversations.formats.chats.values import Json, as_dict, as_id, as_text, digest, is_unique

_GAP = "Some of its messages follow one that is not in the file, so they go below the message before them."


@dataclass
class _Thread:
    """The session's own messages, or one subagent's."""

    session: str
    nodes: dict[str, Node] = field(default_factory=dict)
    calls: dict[str, str] = field(default_factory=dict)
    """For each node, the model call that it is a block of."""


class ClaudeCodeReader(Reader):
    has_side_files = True

    def __init__(self, files: Attachments, place: str) -> None:
        super().__init__(files, place)
        self._threads: dict[str, _Thread] = {}
        self._agent_of: dict[str, str] = {}
        self._first_ids: dict[str, str] = {}
        self._same_as: dict[str, str] = {}
        self._titles: dict[str, str] = {}

    @staticmethod
    def recognises(value: Json) -> bool:
        kind = as_text(value.get("type"))
        if "message" in value:
            return bool(kind) and value.keys() >= {"uuid", "parentUuid"}
        return kind.startswith("file-history") or bool(kind and value.keys() & {"sessionId", "leafUuid"})

    def read(self, value: Json, record: Record) -> list[Outcome]:
        if own_id := as_id(value.get("uuid")):
            self._add(own_id, value)
        elif title := as_text(value.get("customTitle"), value.get("aiTitle"), value.get("summary")):
            # A summary may be that of another session, whose leaf it then names.
            self._titles[as_id(value.get("leafUuid"), value.get("type"))] = title
        return []

    def _add(self, own_id: str, entry: Json) -> None:
        named = as_id(entry.get("parentUuid"))
        parent, message = self._same_as.get(named, named), as_dict(entry.get("message"))
        # Resuming and compacting both write earlier lines again, the latter under new ids.
        is_dated = message and parent and entry.get("timestamp")
        identity = digest(parent, entry["timestamp"], message.get("content")) if is_dated else own_id
        if own_id in self._same_as:
            return
        self._same_as[own_id] = self._first_ids.setdefault(identity, own_id)
        if self._same_as[own_id] != own_id:
            return
        agent = as_id(entry.get("agentId"), self._agent_of.get(parent), own_id)
        self._agent_of[own_id] = agent = agent if entry.get("isSidechain") is True else ""
        thread = self._threads.setdefault(agent, _Thread(as_id(entry.get("sessionId"))))
        if entry.get("subtype") == "compact_boundary":
            above = as_id(entry.get("logicalParentUuid"))
            parent = above if above in thread.nodes else next(reversed(thread.nodes), "")
        node = node_of(entry, self.files)
        node.parent = parent or None
        thread.nodes[own_id], thread.calls[own_id] = node, as_id(message.get("id"))

    def finish(self) -> Iterator[Outcome]:
        for agent, thread in (self._threads or {"": _Thread("")}).items():
            has_ids = all(map(is_unique, thread.nodes))
            yield attempt(self.place, partial(self._chat, agent, thread), joins_by_turn=has_ids)

    def _chat(self, agent: str, thread: _Thread) -> Chat:
        nodes = list(thread.nodes.values())
        summaries = (title for leaf, title in reversed(self._titles.items()) if leaf in thread.nodes)
        title = as_text(self._titles.get("custom-title"), self._titles.get("ai-title"), *summaries)
        chat = Chat(id=thread.session, title=title, turns=[])
        if agent:
            task = as_text(
                *(piece.text for node in nodes[:5] for piece in node.pieces if isinstance(piece, Text))
            )
            chat = Chat(
                id=digest(thread.session, agent), title=f"Subagent: {task[:80]}", archived=True, turns=[]
            )
        if not any(node.parent for node in nodes):
            in_a_line(nodes)
        if _close_gaps(nodes):
            chat.findings.remarks.append(_GAP)
        said = _with_whole_replies(
            parents_first(e for n in nodes for e in with_results_apart(n)), thread.calls
        )
        if said and said[0].role == "system":
            # It begins with the summary of an earlier session, which is no system prompt.
            said[0].role = "user"
        chat.selected = said[-1].id if said else None
        return build_chat(chat, said)


def _close_gaps(nodes: list[Node]) -> bool:
    """Whether any message was affected. The app loses lines when it is killed, or compacts."""
    ids = {node.id for node in nodes}
    before, has_gap = None, False
    for node in nodes:
        if node.parent and node.parent not in ids:
            node.parent, has_gap = before, has_gap or bool(before and node.pieces)
        before = node.id if node.pieces else before
    return has_gap


def _with_whole_replies(ordered: list[Node], calls: dict[str, str]) -> list[Node]:
    """Tools that run side by side are written as a fork. Here each reply is one line, in the file's order."""
    runs: dict[str, list[Node]] = defaultdict(list)
    run_of: dict[str | None, str] = {None: ""}
    run_of_call: dict[str, str] = {}
    above: dict[str, str] = {}
    for node in ordered:
        run = run_of[node.parent]
        is_in_reply = bool(run) and runs[run][0].role in ("assistant", "tool")
        if not (node.pieces or node.error):
            if is_in_reply and node.status == Status.STOPPED:
                runs[run][-1].status = Status.STOPPED
            run_of[node.id] = run
            continue
        asked_in = (run_of_call.get(piece.call_id) for piece in node.pieces if isinstance(piece, Result))
        if node.role in ("user", "system"):
            own = node.id
        else:
            own = as_text(*asked_in, run if is_in_reply else f"{run}/{calls.get(node.id)}")
        above.setdefault(own, run)
        run_of[node.id] = own
        runs[own].append(node)
        run_of_call |= {piece.id: own for piece in node.pieces if isinstance(piece, ToolCall) and piece.id}
    for key, run_nodes in runs.items():
        in_a_line(run_nodes)[0].parent = runs[above[key]][-1].id if above[key] else None
    return [node for node in ordered if node.pieces or node.error]
