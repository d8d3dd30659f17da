"""From history version 4, a model is told a picture's name, and what was left out of any file."""

from conversations.context.image_fitting import is_turned
from conversations.context.stripped_files import StrippedFileContent
from conversations.core.parts import File
from conversations.core.requests import Message


class NamedFileContent(StrippedFileContent):
    def pieces_for_user(self, file: File) -> list[str | Message]:
        piece = self.for_user(file)
        if isinstance(piece, str) or file.kind != "image":
            return [piece]
        return [f"[The image {file.name}. {file.notice}".rstrip(". ") + "]", piece]

    def _fit_image(
        self, file: File, data: bytes, *, is_taken: bool, as_srgb: bool = False
    ) -> tuple[bytes, str] | None:
        # A phone stores the sensor's pixels with a tag that turns them, and a model's server may ignore it.
        must_turn = file.media_type != "image/heic" and is_turned(data)
        return super()._fit_image(file, data, is_taken=is_taken and not must_turn, as_srgb=as_srgb)

    def _enclosed(self, file: File, text: str) -> str:
        note = f"\n[About {file.name}: {file.notice}]" if file.notice else ""
        return super()._enclosed(file, text + note)
