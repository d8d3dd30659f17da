"""Finds the files that messages name. Their bytes come from the upload or from nowhere."""

import base64
import mimetypes
import posixpath
from bisect import bisect_left
from urllib.parse import unquote_to_bytes

from conversations.core.errors import CoppiceError, Invalid
from conversations.core.parts import File
from conversations.formats.chats.chat import FileKeeper
from conversations.formats.chats.nodes import Missing
from conversations.formats.chats.records import MEGABYTE
from conversations.formats.chats.upload import Member, Upload
from conversations.formats.chats.values import Json, as_dict, as_text, parse_inner

MOST_FILE_BYTES = 256 * MEGABYTE

_REAL_NAMES = "conversation_asset_file_names.json"
_NOT_TEXT = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".epub", ".pptx", ".xlsx")


def absent(name: str) -> Missing:
    return Missing(
        f"The file “{_shown(name)}” was not in the export." if name else "A file was not in the export."
    )


def name_for(media_type: str) -> str:
    """For a file that has none."""
    kind = media_type.partition("/")[0]
    stem = kind if kind in ("image", "audio", "video") else "file"
    return stem + (mimetypes.guess_extension(media_type) or "")


def _shown(name: str) -> str:
    return " ".join(name[:200].split())


class Attachments:
    def __init__(self, upload: Upload, keeper: FileKeeper) -> None:
        members = upload.members
        self._upload = upload
        self.keeper = keeper
        self.used: set[Member] = set()
        self.beside: Member | None = None
        """The file being read, which relative paths start from."""
        self._by_path = {(member.archive, member.name): member for member in members}
        self._by_base_name = {member.base_name: member for member in members}
        self._base_names = sorted(self._by_base_name)
        self._kept: dict[tuple[Member, str], File | Missing] = {}
        self._real_names: Json = {}
        for member in members:
            if member.base_name == _REAL_NAMES and member.size < 16 * MEGABYTE:
                self._real_names |= self._names_in(member)

    def from_bytes(self, name: str, data: bytes) -> File | Missing:
        try:
            return self.keeper.keep(_shown(name) or "file", data)
        except CoppiceError as error:
            return _refused(name, error)

    def from_text(self, name: str, text: str) -> File | Missing:
        """What the other app extracted from a file, or what was pasted into it."""
        if not text:
            return absent(name)
        is_misnamed = name.lower().endswith(_NOT_TEXT)
        return self.from_bytes(f"{name}.txt" if is_misnamed else name or "pasted.txt", text.encode())

    def from_base64(self, name: str, encoded: str) -> File | Missing:
        if encoded.startswith("data:"):
            return self.from_address(name, encoded)
        try:
            data = base64.b64decode("".join(encoded.split()).rstrip("=") + "==", altchars=b"-_")
        except ValueError:
            return Missing(f"The file “{_shown(name)}” is damaged in the export.")
        return self.from_bytes(name, data) if data else absent(name)

    def from_address(self, name: str, address: str) -> File | Missing:
        """A data URL, or the relative path of another file in the upload. Nothing is ever fetched."""
        if address.startswith("data:"):
            header, _, data = address.removeprefix("data:").partition(",")
            name = name or name_for(header.partition(";")[0])
            if not header.endswith(";base64"):
                return self.from_bytes(name, unquote_to_bytes(data))
            return self.from_base64(name, data.replace(":", ""))
        if self.beside and address:
            path = posixpath.join(posixpath.dirname(self.beside.name), address.replace("\\", "/"))
            if member := self._by_path.get((self.beside.archive, posixpath.normpath(path))):
                return self._from_member(name or member.base_name, member)
        return absent(name or address)

    def from_id(self, name: str, file_id: str) -> File | Missing:
        """ChatGPT starts a file's name with its id, in any folder."""
        start = bisect_left(self._base_names, file_id)
        for base_name in self._base_names[start : start + 8] if file_id else ():
            rest = base_name.removeprefix(file_id)
            if base_name.startswith(file_id) and not rest[:1].isalnum():
                own_name = rest[1:] if rest.startswith("-") else base_name
                name = as_text(name, self._real_names.get(base_name), own_name)
                return self._from_member(name, self._by_base_name[base_name])
        return absent(name or file_id)

    def from_path(self, name: str, path: str) -> File | Missing:
        """One in the app's own folders, which may have been uploaded from any level."""
        base_name = posixpath.basename(path.replace("\\", "/"))
        if path.startswith("data:"):
            return self.from_address(name, path)
        if "://" not in path and (member := self._by_base_name.get(base_name)):
            return self._from_member(name or base_name, member)
        return absent(name or base_name)

    def content(self, base_name: str) -> bytes | None:
        """Raises `Invalid` if it is there but cannot be read."""
        member = self._by_base_name.get(base_name)
        return self._read(member) if member else None

    def _from_member(self, name: str, member: Member) -> File | Missing:
        if (member, name) not in self._kept:
            try:
                self._kept[member, name] = self.from_bytes(name, self._read(member))
            except Invalid as error:
                self._kept[member, name] = _refused(name, error)
        return self._kept[member, name]

    def _read(self, member: Member) -> bytes:
        if member in self.used:
            # Naming one file many times must not be a way around the limit.
            self._upload.count(member.size)
        self.used.add(member)
        if member.size > MOST_FILE_BYTES:
            raise Invalid(f"It is larger than {MOST_FILE_BYTES // MEGABYTE} MB.")
        return member.read(member.size + 1)

    def _names_in(self, member: Member) -> Json:
        try:
            return as_dict(parse_inner(self._read(member).decode("utf-8-sig", "replace")))
        except Invalid:
            return {}


def _refused(name: str, error: CoppiceError) -> Missing:
    return Missing(f"The file “{_shown(name)}” was not kept. {error}")
