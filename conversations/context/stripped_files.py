"""From history version 2, a model gets only the picture of a photo or a video."""

from conversations.context.file_content import NOT_CONVERTED, FileContent
from conversations.core.metadata.stripping import NOT_SEPARABLE, without_metadata
from conversations.core.parts import File


class StrippedFileContent(FileContent):
    def _fit(self, file: File, data: bytes) -> tuple[bytes, str] | str:
        stripped = without_metadata(file, data)
        if file.kind != "image":
            return NOT_SEPARABLE if stripped is None else (stripped, file.media_type)
        is_taken = file.media_type in self._target.media_types
        if stripped is not None and is_taken:
            return self._fit_image(file, stripped, is_taken=True, as_srgb=True) or NOT_CONVERTED
        # A converted copy is made of the pixels alone.
        converted = self._fit_image(file, data, is_taken=False, as_srgb=True)
        return converted or (NOT_SEPARABLE if is_taken else NOT_CONVERTED)
