"""Takes given words out of text and parts, however they are escaped."""

import json
from collections.abc import Collection, Iterable, Sequence
from html import escape
from typing import Any

import regex

from conversations.core.parts import File, Part, ProviderPart, Text, replace_files

MARK = "[redacted]"
STUB = "[A reviewer removed this message.]"
SHORTEST_PHRASE, LONGEST_PHRASE, MOST_PHRASES = 4, 2000, 200
# A shorter message, such as "Thank you", may be repeated by chance.
_SHORTEST_DISTINCTIVE_TEXT = 20
_PLAIN_RUN = regex.compile(r"[A-Za-z0-9]{3,100}")
_WRITTEN_FIELDS = ("text", "name", "notice", "arguments", "id", "call_id")


class Scrubber:
    def __init__(
        self, phrases: Iterable[str], whole_text: str = "", file_hashes: Collection[str] = ()
    ) -> None:
        """Phrases are found in any case. The whole text, which can be very long, only as it is."""
        self.file_hashes = file_hashes
        self._phrases, self._whole_text = sorted(set(phrases), key=len, reverse=True), whole_text
        spelt = "|".join("".join(map(_any_spelling_of, phrase)) for phrase in self._phrases) or "(?!)"
        # Or the word "redacted" would be found again each time that it had been taken out.
        marks = f"(?:{regex.escape(MARK)}|{regex.escape(STUB)})(*SKIP)(*FAIL)"
        self._pattern = regex.compile(f"{marks}|{spelt}", regex.IGNORECASE)
        # A tool's arguments are JSON.
        in_json = (json.dumps(whole_text, ensure_ascii=only)[1:-1] for only in (True, False))
        self._whole_spellings = {whole_text, *in_json} - {""}

    @property
    def clues(self) -> set[str] | None:
        """Any text with a hit has one of these, in some case. None if a phrase offers no such thing."""
        texts = filter(None, [*self._phrases, self._whole_text])
        clues = {max(_PLAIN_RUN.findall(text), key=len, default="") for text in texts}
        return None if "" in clues else clues

    def first_in(self, text: str) -> tuple[int, int] | None:
        for spelling in self._whole_spellings:
            if (start := text.find(spelling)) >= 0:
                return start, start + len(spelling)
        match = self._pattern.search(text)
        return match.span() if match else None

    def finds(self, text: str) -> bool:
        return self.first_in(text) is not None

    def text(self, text: str) -> str:
        for spelling in self._whole_spellings:
            text = text.replace(spelling, MARK)
        return str(self._pattern.sub(MARK, text))

    def value(self, value: Any) -> Any:
        """Text or JSON. An object's own keys are ours, and stay."""
        if isinstance(value, dict):
            return {key: self._nested(member) for key, member in value.items()}
        return self._nested(value)

    def parts(self, parts: Sequence[Part]) -> list[Part]:
        """If any changes, all lose their provider data, which can hold the same words, sealed or not."""
        scrubbed = list(map(self._part, parts))
        provider_data = (part.provider_data for part in scrubbed if isinstance(part, ProviderPart))
        if scrubbed == list(parts) and all(self._nested(data) == data for data in provider_data):
            return scrubbed
        return [
            part.model_copy(update={"provider_data": None}) if isinstance(part, ProviderPart) else part
            for part in scrubbed
        ]

    def _nested(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self._nested(member) for key, member in value.items()}
        if isinstance(value, list):
            return list(map(self._nested, value))
        return self.text(value) if isinstance(value, str) else value

    def _part(self, part: Part) -> Part:
        if isinstance(part, Text) and part.citations:
            # An address with a piece missing would lead somewhere else.
            kept = (each for each in part.citations if not self.finds(each.url))
            cited = [each.model_copy(update={"title": self.text(each.title)}) for each in kept]
            part = part.model_copy(update={"citations": cited or None})
        return self._written(replace_files(part, self._file))

    def _file(self, file: File) -> Part:
        return Text(text=MARK) if file.sha256 in self.file_hashes else self._written(file)

    def _written(self, part: Part) -> Part:
        written = {name: text for name, text in vars(part).items() if name in _WRITTEN_FIELDS}
        return part.model_copy(update={name: self.text(text) for name, text in written.items()})


def is_distinctive(text: str) -> bool:
    return len(text) >= _SHORTEST_DISTINCTIVE_TEXT and text != STUB


def _any_spelling_of(character: str) -> str:
    """As it is, or as markdown, JSON, HTML or an address escapes it."""
    if character.isascii() and character.isalnum():
        return character
    in_address = "".join(f"%{byte:02X}" for byte in character.encode())
    in_json = json.dumps(character)[1:-1].removeprefix("\\")
    spellings = {character, in_json, in_address, escape(character), f"&#{ord(character)};"}
    return rf"\\{{0,3}}(?:{'|'.join(map(regex.escape, sorted(spellings, key=len, reverse=True)))})"
