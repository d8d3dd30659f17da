"""Reads stored files for turns that have already passed the access check."""

from conversations.core.parts import File
from conversations.models import StoredFile


class StoredFiles:
    def data(self, file: File) -> bytes:
        with StoredFile.objects.only("content").get(pk=file.sha256).content.open("rb") as content:
            data: bytes = content.read()
        return data

    def text(self, file: File) -> str:
        if file.reading == "":
            return ""
        stored = StoredFile.objects.get(pk=file.sha256)
        return str(stored.later_texts.get(file.reading, stored.text))
