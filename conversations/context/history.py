"""Builds the messages for a model from one path's stored turns.

A reply's request record is rebuilt with this module, so a change to what it produces needs a new
`HISTORY_VERSION`, with a builder of its own beside the old one in `queries/requests.py`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from conversations.context.cache_marks import mark_for_cache
from conversations.context.carrying_on import as_prefill, request_to_go_on, run_together
from conversations.context.file_content import FileContent, FileReader
from conversations.context.past import PastTurn
from conversations.context.provider_data import is_foreign, returned_fields
from conversations.context.reply_files import CycleFiles, files_for_model
from conversations.context.stripped_files import StrippedFileContent
from conversations.context.tool_history import ToolHistory, calls_as_text
from conversations.core.citations import sources_as_sent
from conversations.core.parts import File, Part, Reasoning, Text, ToolCall, files_of, split_into_cycles
from conversations.core.requests import Capabilities, Message, Seam
from conversations.core.vocabulary import SENT_TO_MODELS, Role

HISTORY_VERSION = 5

OPENING = "(The conversation starts here.)"
CONTINUE = "Continue exactly where you stopped, without repeating anything."
ENDED = "(The reply ended here.)"
FILES_FOLLOW = "(The files follow.)"
ANSWER_NOW = "No more tools can be called. Answer with what you have."

_KEPT_WHEN_JOINED = ("role", "tool_calls", "reasoning_content")


@dataclass(frozen=True)
class History:
    messages: list[Message]
    notices: list[str]
    """Sentences for the user on what was left out or replaced."""


def build_history(
    system: str,
    path: Iterable[PastTurn],
    target: Capabilities,
    files: FileReader,
    *,
    own_parts: Sequence[Part] = (),
    tools_offered: bool = False,
    content_type: type[FileContent] = StrippedFileContent,
    with_drawn: bool = False,
    seam: Seam | None = None,
) -> History:
    """Roles alternate, starting and ending with the user, since many chat templates refuse anything else.

    `own_parts` are the earlier cycles of the reply under way, and follow that last user message.
    `with_drawn` shows the model the pictures in earlier replies, which were only named before version 4.
    A `seam` says how the last reply is carried on. Only a prefill lets the messages end with the assistant.
    """
    turns = [turn for turn in path if turn.status in SENT_TO_MODELS]
    is_prefilled = seam is not None and not seam.last_words
    if is_prefilled and own_parts:
        turns, own_parts = run_together(turns, own_parts)
    attached = [file for turn in turns for file in files_sent(turn.role, turn.parts, with_drawn)]
    content = content_type(attached + files_for_model(own_parts, with_drawn), target, files)
    writer = _Writer(target, content, target.tools and tools_offered, with_drawn)
    for index, turn in enumerate(turns, 1):
        if turn.role == Role.ASSISTANT:
            # A list of sources would come between a cut text and its continuation.
            writer.add_reply(turn.parts, under_way=False, with_sources=index < len(turns))
        else:
            writer.add_user(turn.parts)
    if not is_prefilled:
        writer.end_with_user(request_to_go_on(seam) if seam else CONTINUE)
    writer.add_reply(own_parts, under_way=True)
    if is_prefilled and not own_parts:
        writer.end_with_prefill()
    elif writer.messages[-1]["role"] == "assistant" or (writer.ends_in_files and not writer.native_tools):
        writer.end_with_user(CONTINUE if writer.native_tools else ANSWER_NOW)
    messages = writer.messages
    if system.strip():
        messages.insert(0, Message(role="system", content=system))
    if target.dialect == "anthropic" or target.marks_cache:
        mark_for_cache(messages)
    return History(messages, content.notices + writer.notices + _notices_of_replies(turns, target))


def files_sent(role: str, parts: Sequence[Part], with_drawn: bool = True) -> list[File]:
    """Those of a turn that a model gets whole, if it takes them."""
    return files_for_model(parts, with_drawn) if role == Role.ASSISTANT else files_of(parts)


class _Writer:
    def __init__(
        self, target: Capabilities, files: FileContent, native_tools: bool, with_drawn: bool
    ) -> None:
        self.messages: list[Message] = []
        self.notices: list[str] = []
        self.ends_in_files = False
        """The last message is the user's in form only: it holds a reply's files."""
        self._with_drawn = with_drawn
        self.native_tools = native_tools
        self._target = target
        self._files = files
        self._tools = ToolHistory(target)

    def add_user(self, parts: Sequence[Part]) -> None:
        for part in parts:
            if isinstance(part, File):
                for piece in self._files.pieces_for_user(part):
                    self._add_as_user(piece)
            elif isinstance(part, Text) and part.text.strip():
                self._add_as_user(part.text)

    def add_reply(self, parts: Sequence[Part], under_way: bool, with_sources: bool = False) -> None:
        for stored in split_into_cycles(parts):
            files = CycleFiles(
                stored, self._target, self._files, with_drawn=self._with_drawn, native_tools=self.native_tools
            )
            cycle = files.cycle
            said = [self._text_of(part) for part in cycle if isinstance(part, Text | File)]
            said += [sources_as_sent(cycle)] if with_sources and any(map(str.strip, said)) else []
            calls, results = (
                self._tools.messages_for(cycle, files.in_results) if self.native_tools else ([], [])
            )
            as_text = [] if self.native_tools else calls_as_text(cycle)
            text = "\n\n".join(piece for piece in said + as_text if piece.strip())
            if not text and not calls:
                continue
            message = Message(role="assistant", content=text or None)
            if calls:
                message["tool_calls"] = calls
            # A signature vouches for a message as the provider wrote it.
            if not as_text:
                message |= returned_fields(stored, self._target, under_way)
            self._add_as_assistant(message)
            self.messages += results
            self._add_files(files)

    def end_with_user(self, request: str) -> None:
        if self._last_role != "user" or self.ends_in_files:
            self._add_as_user(request if self.messages else OPENING)

    def end_with_prefill(self) -> None:
        prefill = Message(role="assistant", content=as_prefill(self.messages[-1]["content"], self._target))
        self.messages[-1] = prefill | ({"prefix": True} if self._target.prefill == "prefix" else {})

    @property
    def _last_role(self) -> str | None:
        return self.messages[-1]["role"] if self.messages else None

    def _text_of(self, part: Text | File) -> str:
        return part.text if isinstance(part, Text) else self._files.for_assistant(part)

    def _add_files(self, files: CycleFiles) -> None:
        self.notices += (
            f"Only the start of {name} was sent: it is long for a tool's result." for name in files.cut
        )
        # Mistral, and many chat templates, refuse a user's message straight after a tool's.
        if files.following and self._last_role == "tool":
            self.messages.append(Message(role="assistant", content=FILES_FOLLOW))
        for piece in files.following:
            self._add_as_user(piece)
        self.ends_in_files = bool(files.following)

    def _add_as_user(self, piece: str | Message) -> None:
        self.ends_in_files = False
        # Without this, providers take the tool loop to be still under way, and demand its signatures.
        if self._last_role == "tool":
            self.messages.append(Message(role="assistant", content=ENDED))
        if self._last_role != "user":
            self.messages.append(Message(role="user", content=piece if isinstance(piece, str) else [piece]))
            return
        earlier = self.messages[-1]["content"]
        if isinstance(earlier, str) and isinstance(piece, str):
            self.messages[-1]["content"] = f"{earlier}\n\n{piece}"
        else:
            blocks = [_block(earlier)] if isinstance(earlier, str) else earlier
            self.messages[-1]["content"] = [*blocks, _block(piece)]

    def _add_as_assistant(self, message: Message) -> None:
        if not self.messages:
            self._add_as_user(OPENING)
        if self._last_role == "assistant":
            texts = (self.messages.pop()["content"], message["content"])
            message = {key: message[key] for key in _KEPT_WHEN_JOINED if key in message}
            message["content"] = "\n\n".join(filter(None, texts))
        self.messages.append(message)


def _block(piece: str | Message) -> Message:
    return {"type": "text", "text": piece} if isinstance(piece, str) else piece


def _notices_of_replies(turns: Sequence[PastTurn], target: Capabilities) -> list[str]:
    parts = [part for turn in turns if turn.role == Role.ASSISTANT for part in turn.parts]
    notices = []
    if any(isinstance(part, Reasoning) and is_foreign(part, target) for part in parts):
        notices.append("Reasoning from another model was left out.")
    if not target.tools and any(isinstance(part, ToolCall) for part in parts):
        notices.append("Earlier tool calls were sent as text: this model does not take tools.")
    return notices
