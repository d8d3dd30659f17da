"""A file that a model or a tool has made, on its way to being stored."""

import base64
import mimetypes
from dataclasses import dataclass, field

from conversations.core.errors import Invalid


@dataclass(frozen=True)
class NewFile:
    name: str
    encoded: str = field(repr=False)
    """In base64."""

    @classmethod
    def of_type(cls, stem: str, media_type: str, encoded: str) -> "NewFile":
        return cls(stem + (mimetypes.guess_extension(media_type) or ""), encoded)

    @classmethod
    def drawn(cls, data_url: str) -> "NewFile":
        header, _, encoded = data_url.partition(",")
        return cls.of_type("picture", header.removeprefix("data:").partition(";")[0], encoded)

    def data(self) -> bytes:
        try:
            return base64.b64decode(self.encoded + "==", altchars=b"-_")
        except ValueError:
            raise Invalid(f"{self.name} arrived damaged.") from None
