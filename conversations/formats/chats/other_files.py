"""Says what a file is when it is no chat export, and whether the user needs to hear of it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

import filetype  # type: ignore[import-untyped]

from conversations.formats.chats.chat import Skipped
from conversations.formats.chats.upload import ZIP_SIGNATURES, Member
from conversations.formats.chats.values import Json, dicts_in

NOT_CHATS = "It is JSON, but not a chat export in a format that Coppice knows."
NO_CHATS = "It holds no conversations."
TRASH_FILE = "coppice-trash.json"
"""In an account's export. It is imported only when it is given by itself."""

_SIDE_FILE = re.compile(
    r"chat\.html|(users?|account|user_settings|projects|memories|message_feedback|model_comparisons"
    r"|shared_conversations|export_manifest|conversation_asset_file_names)\.json"
    r"|.*\.(png|jpe?g|gif|webp|wav|dat)",
    re.IGNORECASE | re.DOTALL,
)
_CONVERSATIONS = re.compile(r"(conversations|frames)\b.*\.(jsonl?|gz|zip)", re.IGNORECASE)
_NOT_IMPORTED = re.compile(r"(?:^|/)(projects|memories|group_chats)(?:/[^/]+)?\.json$", re.IGNORECASE)
_MOST_LISTED = 5


def what_it_is(head: bytes) -> str:
    """From its first bytes. Empty if it may be JSON."""
    if not head:
        return "It is empty."
    if head.startswith(ZIP_SIGNATURES):
        return "It is a zip inside other archives. Unpack it, and import what it holds."
    text = head.lstrip()
    if not text or text.startswith((b"{", b"[")):
        return ""
    if kind := filetype.guess(head):
        advice = " Unpack it, and import the folder." if kind.extension in ("tar", "7z", "rar") else ""
        return f"It is a file of type {kind.extension.upper()}, not a chat export.{advice}"
    if text.startswith(b"<"):
        return "It is a web page or XML, not a chat export. From ChatGPT, import the whole zip."
    # JSON Lines whose first line is damaged.
    if b'\n{"' in text:
        return ""
    return "It is not JSON, so it is not a chat export that Coppice can read."


def why_not_chats(first: Json) -> str:
    if any("export_url" in entry for entry in dicts_in(first.get("data_files"))):
        return (
            "It is Claude's list of downloads, and holds no conversations itself. "
            "Open each export_url in it, and import the conversations zips that you get."
        )
    return NO_CHATS if first.get("conversations") == [] else NOT_CHATS


def bundle_of(member: Member) -> str:
    """The zip or folder that the user gave. Empty for a file that came by itself."""
    if member.archive:
        return member.archive.partition(": ")[0]
    folder, slash, _ = member.name.partition("/")
    return folder if slash else ""


class Leftovers:
    """Whether a file is a problem depends on what came with it, which is known only at the end."""

    def __init__(self) -> None:
        self.exports: set[str] = set()
        """The bundles that are one app's whole export."""
        self._with_chats: set[str] = set()
        self._refused: dict[str, list[tuple[Member, str, bool]]] = defaultdict(list)

    def add_chats(self, member: Member, has_side_files: bool) -> None:
        self._with_chats.add(bundle_of(member))
        if has_side_files:
            self.exports.add(bundle_of(member))

    def add_refusal(self, member: Member, cause: str, may_be_export: bool) -> None:
        is_json = member.name.lower().endswith((".json", ".jsonl", ".gz"))
        matters = (may_be_export and is_json) or bool(_CONVERSATIONS.fullmatch(member.base_name))
        if cause == NOT_CHATS and (kind := _NOT_IMPORTED.search(member.name)):
            cause, matters = (
                f"It holds {kind[1].lower().replace('_', ' ')}, which Coppice cannot import.",
                True,
            )
        self._refused[bundle_of(member)].append((member, cause, matters))

    def report(self, attached: Collection[Member]) -> Iterator[Skipped]:
        for bundle, refused in self._refused.items():
            others = []
            for member, cause, matters in refused:
                if matters:
                    yield Skipped(member.place, cause)
                elif member not in attached and not self._is_side_file(member, bundle):
                    others.append(Skipped(member.place, cause))
            if bundle and bundle not in self._with_chats and len(others) > _MOST_LISTED:
                yield Skipped(bundle, f"{len(others):,} files in it are not chat exports.")
            else:
                yield from others

    def _is_side_file(self, member: Member, bundle: str) -> bool:
        if bundle and bundle in self.exports:
            return True
        is_named_as_one = member.is_named_as_attachment or _SIDE_FILE.fullmatch(member.base_name)
        return bool(self._with_chats and is_named_as_one)
