"""Coppice's own format: one JSON document, in which each conversation carries its files."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sized
from datetime import MAXYEAR, MINYEAR, datetime
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any, BinaryIO, Literal

from pydantic import BaseModel, Field, ValidationError

from conversations.core.errors import CoppiceError, Invalid
from conversations.core.nesting import MOST_IMPORTED_LEVELS, is_deeper_than, json_of
from conversations.core.parts import File, Part, Text, files_of, replace_files
from conversations.core.vocabulary import UNFINISHED, Status
from conversations.formats.chats.chat import Chat, ChatTurn, FileKeeper, FileReader
from conversations.formats.chats.experiments import read_experiments
from conversations.formats.chats.mending import cause_of, mend

VERSIONS = (1, 2)
"""A reader of 1 would drop a branch's setup without a word. So 2 is written, where 1 would not do."""


class Record(Chat):
    files: dict[str, str] = Field({}, description="The bytes of each file in base64, by their SHA-256.")


class Export(BaseModel, title="A Coppice export"):
    format: Literal["coppice"]
    version: Literal[1, 2] = Field(
        description="2 if it has an experiment, or a turn with `setup`, `instruction` or `is_carried`."
    )
    conversations: list[Record]


def write(chats: Iterable[Chat], files: FileReader, out: BinaryIO, spare_folder: Path | None = None) -> None:
    # The version comes first in the file, but is known last.
    with TemporaryFile(dir=spare_folder) as body:
        version = _write_conversations(chats, files, body)
        out.write(b'{"format": "coppice", "version": %d, "conversations": [' % version)
        body.seek(0)
        copyfileobj(body, out)
    out.write(b"\n]}\n")


def _write_conversations(chats: Iterable[Chat], files: FileReader, out: IO[bytes]) -> int:
    """Returns the lowest version that holds them all."""
    version = 1
    for index, chat in enumerate(chats):
        if chat.experiments or any(turn.setup or turn.instruction or turn.is_carried for turn in chat.turns):
            version = 2
        out.write(b",\n" if index else b"\n")
        # Left open, so that only one file is in memory at a time.
        out.write(json_of(chat).encode().removesuffix(b"}") + b', "files": {')
        attached = {file.sha256: file for turn in chat.turns for file in files_of(turn.parts)}
        for number, file in enumerate(attached.values()):
            out.write(
                b'%s"%s": "%s"' % (b", " * bool(number), file.sha256.encode(), b64encode(files.data(file)))
            )
        out.write(b"}}")
    return version


def json_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | Export.model_json_schema()
    return json.dumps(schema, indent=2) + "\n"


def check_version(version: object) -> None:
    if not isinstance(version, int | float):
        raise Invalid("This export's version is not a number.")
    if version not in VERSIONS:
        raise Invalid(
            f"This export has format version {version!r}, "
            f"and this Coppice reads up to version {VERSIONS[-1]}. Upgrade Coppice, and try again."
        )


def read_record(record: dict[str, Any], files: FileKeeper) -> Chat:
    losses = mend(record)
    try:
        read = Record.model_validate(record | {"experiments": []})
    except ValidationError as error:
        raise Invalid(cause_of(error)) from None
    if not read.turns:
        raise Invalid("It is blank: it has no turns.")
    _check_references(read)
    _check_nesting(read)
    read.created_at, read.active_at = _storable(read.created_at), _storable(read.active_at)
    for turn in read.turns:
        turn.created_at, turn.finished_at = _storable(turn.created_at), _storable(turn.finished_at)
        turn.parts = [replace_files(part, lambda file: _kept(file, read, files)) for part in turn.parts]
        turn.status = Status.STOPPED if turn.status in UNFINISHED else turn.status
    chat = Chat.model_construct(**{name: getattr(read, name) for name in Chat.model_fields})
    chat.findings.left_out += losses
    chat.experiments = list(read_experiments(record.get("experiments") or [], chat))
    for experiment in chat.experiments:
        experiment.created_at = _storable(experiment.created_at)
    return chat


def _storable(time: datetime | None) -> datetime | None:
    """Some programs write the calendar's first day for "unknown", which overflows in another time zone."""
    return time if time and MINYEAR < time.year < MAXYEAR else None


def _kept(named: File, record: Record, files: FileKeeper) -> Part:
    """Only the name is believed, and that it went unread. The rest is learnt again from the bytes."""
    try:
        kept = files.keep(named.name, b64decode(record.files[named.sha256], validate=True))
    except (KeyError, ValueError):
        raise Invalid(f"The bytes of the file {named.name} are missing or damaged.") from None
    except CoppiceError as error:
        return Text(text=f"[A file was not imported. {error}]")
    if named.kind == "other" and kept.kind != "other":
        # No model could read it then, and its replies must go on showing that.
        unread = {"type", "kind", "media_type", "notice"}
        return kept.model_copy(update=named.model_dump(include=unread) | {"text_tokens": 0, "reading": ""})
    return kept


def _check_references(chat: Chat) -> None:
    seen: set[str | None] = {None}
    for turn in chat.turns:
        if turn.id in seen or turn.parent not in seen:
            raise Invalid(f"The turn {turn.id} is repeated, or does not come after its parent.")
        # One that came later could close a circle.
        turn.carried_from = turn.carried_from if turn.carried_from in seen else None
        seen.add(turn.id)
        if any(index is not None and index >= len(table) for index, table in _indexes_of(turn, chat)):
            raise Invalid(f"The turn {turn.id} names a fact, summary, system prompt or tool that is missing.")
    if not seen >= {label.tip for label in chat.labels} | {summary.last_turn for summary in chat.summaries}:
        raise Invalid("A branch's name or a summary is on a turn that is missing.")


def _check_nesting(chat: Chat) -> None:
    """Of the fields that can hold any JSON."""
    values = [getattr(part, "provider_data", None) for turn in chat.turns for part in turn.parts]
    values += (turn.request.settings for turn in chat.turns if turn.request)
    values += (tool.input_schema for tool in chat.tool_definitions)
    if any(is_deeper_than(MOST_IMPORTED_LEVELS, value) for value in values if value):
        raise Invalid(f"Its JSON is nested more than {MOST_IMPORTED_LEVELS} levels deep.")


def _indexes_of(turn: ChatTurn, chat: Chat) -> Iterable[tuple[int | None, Sized]]:
    yield turn.fact, chat.facts
    if request := turn.request:
        yield request.system_prompt, chat.system_prompts
        yield request.summary, chat.summaries
        yield from ((index, chat.facts) for index in request.facts)
        yield from ((index, chat.tool_definitions) for index in request.tools)
