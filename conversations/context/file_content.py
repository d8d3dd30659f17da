"""An attachment goes as it is where the model takes it, or else as its text, or else as a placeholder."""

import base64
import html
import re
from collections import deque
from collections.abc import Sequence
from typing import Protocol

from conversations.context.image_fitting import fit_image
from conversations.context.media_limits import MEDIA_LIMITS
from conversations.core.parts import File
from conversations.core.requests import Capabilities, Message

MAX_NOTICES = 4
NOT_CONVERTED = "this model does not take it as it is, and it could not be converted"

_MEDIA_NAMES = {"image": "images", "pdf": "PDFs", "audio": "audio", "video": "video"}
_CLOSING_TAG = re.compile(r"</(?=\s*attachment)", re.I)
_UNREADABLE = "it could not be read"


class FileReader(Protocol):
    def data(self, file: File) -> bytes: ...

    def text(self, file: File) -> str:
        """The extracted text, or "" if there is none."""
        ...


class FileContent:
    """Serves one request. Where not all of its files fit, the newest do."""

    def __init__(self, attached: Sequence[File], target: Capabilities, reader: FileReader) -> None:
        self._target = target
        self._reader = reader
        self._limits = MEDIA_LIMITS[target.dialect]
        self._taken: list[File] = []
        self._taken_bytes = 0
        self._notices: dict[str, None] = {}
        self._planned = deque(reversed([self._take(file) for file in reversed(attached)]))

    @property
    def notices(self) -> list[str]:
        notices = list(self._notices)
        if len(notices) <= MAX_NOTICES:
            return notices
        shown = notices[1 - MAX_NOTICES :]
        return [*shown, f"{len(notices) - len(shown)} earlier files were also left out or sent as text."]

    def for_user(self, file: File) -> str | Message:
        """Call it once for each attached file, in order."""
        planned = self._planned.popleft()
        return self._as_text(file, why_not=planned) if isinstance(planned, str) else planned

    def pieces_for_user(self, file: File) -> list[str | Message]:
        """`for_user`, with whatever introduces it."""
        return [self.for_user(file)]

    def for_assistant(self, file: File) -> str:
        return self._as_text(file, why_not="models take files only from the user")

    def _take(self, file: File) -> Message | str:
        """The file's content block, or the reason why it cannot have one."""
        if obstacle := self._obstacle(file):
            return obstacle
        try:
            data = self._reader.data(file)
        except OSError:
            return _UNREADABLE
        fitted = self._fit(file, data)
        if isinstance(fitted, str):
            return fitted
        if file.kind == "image" and len(fitted[0]) > self._limits.image_bytes:
            return "it is too large for this model"
        if self._taken_bytes + len(fitted[0]) > self._limits.total_bytes:
            return "the request has no room left for it"
        self._taken.append(file)
        self._taken_bytes += len(fitted[0])
        return self._block(file, *fitted)

    def _fit(self, file: File, data: bytes) -> tuple[bytes, str] | str:
        """The bytes to send and their media type, or the reason why there are none."""
        if file.kind != "image":
            return data, file.media_type
        is_taken = file.media_type in self._target.media_types
        return self._fit_image(file, data, is_taken=is_taken) or NOT_CONVERTED

    def _fit_image(
        self, file: File, data: bytes, *, is_taken: bool, as_srgb: bool = False
    ) -> tuple[bytes, str] | None:
        return fit_image(
            data,
            file.media_type,
            self._limits.image_bytes,
            is_taken=is_taken,
            may_decode=file.media_type != "image/heic" or self._target.may_convert_heic,
            as_srgb=as_srgb,
        )

    def _obstacle(self, file: File) -> str:
        limits, taken = self._limits, [*self._taken, file]
        if file.kind not in _MEDIA_NAMES:
            return _cause_in(file.notice) or "it has no text that can be read"
        can_convert = file.kind == "image" and "image/jpeg" in self._target.media_types
        if file.media_type not in self._target.media_types and not can_convert:
            takes_its_kind = any(each.startswith(f"{file.kind}/") for each in self._target.media_types)
            return f"this model does not take {'this format' if takes_its_kind else _MEDIA_NAMES[file.kind]}"
        # A PDF whose pages could not be counted is damaged or locked, and a provider would refuse it.
        if not file.size or (file.kind == "pdf" and not file.pages):
            return _UNREADABLE
        if file.kind != "image" and file.size > limits.total_bytes:
            return "it is too large for this model"
        if sum(each.pages or 0 for each in taken if each.kind == "pdf") > limits.pages:
            return f"this model takes {limits.pages:,} pages at most"
        if len(taken) > limits.files or sum(each.kind == "video" for each in taken) > limits.videos:
            return "the request has no room left for it"
        return ""

    def _block(self, file: File, data: bytes, media_type: str) -> Message:
        encoded = base64.b64encode(data).decode()
        url = f"data:{media_type};base64,{encoded}"
        if file.kind == "image":
            return {"type": "image_url", "image_url": {"url": url}}
        if file.kind == "audio" and self._target.dialect == "openai":
            audio_format = "wav" if media_type.endswith("wav") else "mp3"
            return {"type": "input_audio", "input_audio": {"data": encoded, "format": audio_format}}
        return {"type": "file", "file": {"filename": file.name, "file_data": url}}

    def _as_text(self, file: File, why_not: str) -> str:
        try:
            text = self._reader.text(file)
        except OSError:
            text, why_not = "", _UNREADABLE
        if not text.strip():
            self._notices[f"{file.name} was not sent: {why_not}."] = None
            return f"[The attachment {file.name} was not sent: {why_not}.]"
        if file.kind in _MEDIA_NAMES:
            self._notices[f"{file.name} was sent as text: {why_not}."] = None
        return self._enclosed(file, text)

    def _enclosed(self, file: File, text: str) -> str:
        # Or the file could end its own block, and go on as if it were the user.
        enclosed = _CLOSING_TAG.sub("&lt;/", text)
        return f'<attachment name="{html.escape(file.name)}">\n{enclosed}\n</attachment>'


def _cause_in(notice: str) -> str:
    """An upload's notice opens with its cause."""
    sentence = notice.partition(". ")[0].removesuffix(".")
    return sentence[:1].lower() + sentence[1:]
