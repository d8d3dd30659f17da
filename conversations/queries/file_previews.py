"""What one model would get of a draft's file, made by the code that builds a request."""

from uuid import UUID

from pydantic import BaseModel

from conversations.context.named_files import NamedFileContent
from conversations.core.parts import File
from conversations.core.requests import Message
from conversations.models import User
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.files import StoredFiles


class FilePreview(BaseModel):
    model: str
    part: File
    content: list[Message]
    """Blocks of a message, in OpenAI's form."""
    notices: list[str]


def preview_upload(user: User, upload_id: UUID, model: str) -> FilePreview:
    """As the request's only file. Among many, it may find no room."""
    file, catalogue = access.own_upload(user, upload_id).part, Catalogue(user)
    target = catalogue.target(model or catalogue.default_model())
    content = NamedFileContent([file], target.capabilities, StoredFiles())
    pieces = content.pieces_for_user(file)
    blocks = [{"type": "text", "text": piece} if isinstance(piece, str) else piece for piece in pieces]
    notices = list(filter(None, [file.notice, *content.notices]))
    return FilePreview(model=target.name, part=file, content=blocks, notices=notices)
