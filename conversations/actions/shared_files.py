"""The files of a reader's copy of a shared link. They are what the link serves, never the originals."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from uuid import UUID

from conversations.actions.files import discard_upload, store_upload
from conversations.core.errors import NotFound
from conversations.core.metadata.stripping import NOT_SEPARABLE, may_have_metadata, without_metadata
from conversations.core.parts import File, Part, Text
from conversations.formats.chats.chat import Chat
from conversations.models import User
from conversations.queries.files import StoredFiles


@contextmanager
def with_stripped_files(reader: User, chat: Chat) -> Iterator[Chat]:
    """Store the chat within the block. Enter it outside any transaction, since each picture is read again."""
    replacements: dict[File, Part] = {}

    def for_reader(part: Part) -> Part:
        if not isinstance(part, File) or not may_have_metadata(part):
            return part
        if part not in replacements:
            replacements[part] = _stripped(reader, part, uploads)
        return replacements[part]

    with ExitStack() as uploads:
        turns = [turn.model_copy(update={"parts": list(map(for_reader, turn.parts))}) for turn in chat.turns]
        yield chat.model_copy(update={"turns": turns})


def _stripped(reader: User, file: File, uploads: ExitStack) -> Part:
    original = StoredFiles().data(file)
    data = without_metadata(file, original)
    if data is None:
        return Text(text=f"[The attachment {file.name} was not shared: {NOT_SEPARABLE}.]")
    if data == original:
        return file
    # The upload keeps the file from being swept until a turn has it.
    upload = store_upload(reader, file.name, data)
    uploads.callback(_let_go, reader, upload.id)
    return upload.part


def _let_go(reader: User, upload_id: UUID) -> None:
    with suppress(NotFound):  # The reader's account was deleted meanwhile.
        discard_upload(reader, upload_id)
