"""Tells which document a zip is, and reads any other as a folder of text files."""

import re
import zlib
from collections import defaultdict
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from conversations.formats.facts import (
    MAX_TEXT_CHARACTERS,
    NEEDS_PASSWORD,
    Fault,
    FileFacts,
    document,
    left_out,
)
from conversations.formats.office.epub import read_epub
from conversations.formats.office.open_document import read_open_document
from conversations.formats.office.sheets import read_sheets
from conversations.formats.office.slides import read_slides
from conversations.formats.office.word import read_word
from conversations.formats.plain_text import decode
from conversations.formats.texts import read_any_text

_DOCUMENTS = {
    re.compile(r"word/document\d*\.xml"): read_word,
    re.compile(r"ppt/presentation\.xml"): read_slides,
    re.compile(r"xl/workbook\.(xml|bin)"): read_sheets,
    re.compile(r"META-INF/container\.xml"): read_epub,
}
_TOOLS_FOLDER = re.compile(
    r"(.*?/)??(\.git|\.hg|\.svn|node_modules|\.?venv|__pycache__|__MACOSX|\.ipynb_checkpoints)/"
)
_SECRET = re.compile(
    r"""(.*/)?(?![^/]*\b(example|sample|template|pub)\b[^/]*$)(
        \.env([.-][^/]*)? | [^/]*\.(env|pem|key|ppk|tfvars|tfstate(\.backup)?)
        | id_(rsa|dsa|ecdsa|ed25519)[^/]*
        | \.(envrc|netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)
        | \.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt))?
        | \.(aws|ssh|gnupg|kube)/.* | \.docker/config\.json
    )""",
    re.I | re.X,
)
_ARCHIVE = re.compile(r".*\.(zip|jar|whl|tar|t?gz|bz2|xz|7z|rar)", re.I)
_MEMBER_BYTES = 4 * MAX_TEXT_CHARACTERS
_UNPACKED_BYTES = 200_000_000
_MOST_NAMED = 100
_NO_ROOM = "over the limit on size"
_ENCRYPTED = "encrypted"


def read_zip(data: bytes) -> FileFacts:
    with ZipFile(BytesIO(data)) as archive:
        names = archive.namelist()
        for main_part, read in _DOCUMENTS.items():
            if any(map(main_part.fullmatch, names)):
                return read(archive, data)
        if {"content.xml", "mimetype"} <= set(names):
            return read_open_document(archive, data)
        return _read_folder(archive)


def _read_folder(archive: ZipFile) -> FileFacts:
    texts: dict[str, str] = {}
    skipped: dict[str, set[str]] = defaultdict(set)
    notices = []
    room, unpacked = MAX_TEXT_CHARACTERS * 95 // 100, 0
    members = [member for member in archive.infolist() if not member.is_dir()]
    # Smallest first, so that one file of data does not crowd out the code.
    for member in sorted(members, key=lambda member: member.file_size):
        path = _path_of(member)
        if folder := _TOOLS_FOLDER.match(path):
            skipped["a tool’s own folder"].add(folder[0])
            continue
        is_full = room <= 0 or unpacked > _UNPACKED_BYTES
        if why := _obstacle(member, path) or (_NO_ROOM if is_full else ""):
            skipped[why].add(path)
            continue
        unpacked += min(member.file_size, _MEMBER_BYTES)
        facts = _read_member(archive, member)
        if isinstance(facts, str):
            skipped[facts].add(path)
            continue
        text = facts.text
        if len(text) > room or member.file_size > _MEMBER_BYTES:
            text = f"{text[:room]}\n[The rest of this file was left out.]"
            notices.append(f"Only the start of {path} was kept.")
        elif facts.notice:
            text += f"\n[{facts.notice}]"
        texts[path] = f"[File {path}]\n{text}".rstrip()
        room -= len(texts[path]) + 2
    if _ENCRYPTED in skipped and not texts:
        raise Fault(NEEDS_PASSWORD)
    lists = [_list(why, sorted(paths)) for why, paths in sorted(skipped.items())]
    notice = left_out(sorted(path for paths in skipped.values() for path in paths))
    words = "\n\n".join([*(texts[path] for path in sorted(texts)), *lists])
    return document("application/zip", words, *notices[:3], notice)


def _path_of(member: ZipInfo) -> str:
    path = member.filename
    if not member.flag_bits & 0x800 and not path.isascii():
        # Macs write UTF-8 without saying so, and zipfile then takes it for DOS's code page.
        path, _ = decode(member.orig_filename.encode("cp437")) or (path, "")
    return " ".join(path.replace("\\", "/").splitlines())


def _obstacle(member: ZipInfo, path: str) -> str:
    if member.flag_bits & 1:
        return _ENCRYPTED
    # zipfile unpacks the other kinds with no bound on one read.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return "packed in an unusual way"
    if _SECRET.fullmatch(path):
        return "likely to hold secrets"
    return "an archive inside this one" if _ARCHIVE.fullmatch(path) else ""


def _read_member(archive: ZipFile, member: ZipInfo) -> FileFacts | str:
    """Or why it cannot be read."""
    try:
        with archive.open(member) as content:
            facts = read_any_text(content.read(_MEMBER_BYTES))
    except (BadZipFile, zlib.error, EOFError, ValueError, LookupError, TypeError):
        return _NO_ROOM if member.file_size > _MEMBER_BYTES else "damaged"
    return "not text" if facts.kind == "other" else facts


def _list(why: str, paths: list[str]) -> str:
    more = [f"and {len(paths) - _MOST_NAMED:,} more"] if paths[_MOST_NAMED:] else []
    return "\n".join([f"[Left out as {why}]", *paths[:_MOST_NAMED], *more])
