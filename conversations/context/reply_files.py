"""The files that a model drew or a tool gave. Providers take most of them only in a user's message."""

from collections.abc import Sequence

from conversations.context.file_content import FileContent
from conversations.core.parts import MOST_RESULT_CHARACTERS, File, Part, Text, ToolResult, files_of
from conversations.core.requests import Capabilities, Message


def files_for_model(parts: Sequence[Part], with_drawn: bool) -> list[File]:
    """Those of a reply that are planned for like a user's attachments."""
    return files_of(
        [part for part in parts if isinstance(part, ToolResult) or (with_drawn and _is_drawn(part))]
    )


class CycleFiles:
    """Those of one cycle, as the model gets them. Make one for each cycle, in order."""

    def __init__(
        self,
        cycle: Sequence[Part],
        target: Capabilities,
        content: FileContent,
        *,
        with_drawn: bool,
        native_tools: bool,
    ) -> None:
        self.cycle: list[Part] = []
        """With words in place of each of those files."""
        self.in_results: dict[str, list[Message]] = {}
        """By call id: the pictures that go inside a tool's own message."""
        self.following: list[str | Message] = []
        """For a user's message straight after the cycle."""
        self.cut: list[str] = []
        """The names of those whose text was too long."""
        self._content = content
        self._results_take_pictures = native_tools and target.dialect == "anthropic"
        for part in cycle:
            if isinstance(part, ToolResult) and part.files:
                texts = [part.text, *(self._given(file, part.call_id) for file in part.files)]
                part = part.model_copy(update={"text": "\n\n".join(filter(None, texts))})
            elif isinstance(part, File) and with_drawn and _is_drawn(part):
                part = Text(text=self._drawn(part))
            self.cycle.append(part)

    def _drawn(self, file: File) -> str:
        sent = self._content.for_user(file)
        if isinstance(sent, str):
            return sent
        self.following += [f"[{file.name}, from your reply above:]", sent]
        return f"[Picture: {file.name}]"

    def _given(self, file: File, call_id: str) -> str:
        sent = self._content.for_user(file)
        if isinstance(sent, str):
            if len(sent) <= MOST_RESULT_CHARACTERS:
                return sent
            self.cut.append(file.name)
            return f"{sent[:MOST_RESULT_CHARACTERS]}\n\n[Output cut: the rest of {file.name} is not shown.]"
        if self._results_take_pictures and file.kind == "image":
            self.in_results.setdefault(call_id, []).append(sent)
            return f"[File: {file.name}]"
        self.following += [f"[{file.name}, from the tool's result above. The user did not send it:]", sent]
        return f"[File: {file.name}, which follows]"


def _is_drawn(part: Part) -> bool:
    return isinstance(part, File) and part.kind == "image"
