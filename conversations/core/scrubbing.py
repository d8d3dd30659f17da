"""Takes given words out of text and parts."""

import json
import re
from collections.abc import Collection, Iterable, Sequence

from conversations.core.parts import File, Part, ProviderPart, Text, ToolCall

MARK = "[redacted]"
STUB = "[A reviewer removed this message.]"
SHORTEST_PHRASE = 4
# A shorter message, such as "Thank you", may be repeated by chance.
_SHORTEST_DISTINCTIVE_TEXT = 20
_MOST_SUGGESTIONS = 20
# A reply repeats the value in KEY=value or "key":"value" without its name.
_NAMED_VALUE = re.compile(r"""[A-Za-z_]["']?[=:](?!//)["']?([^\s"']+)""")


class Scrubber:
    def __init__(self, phrases: Iterable[str], file_hashes: Collection[str] = ()) -> None:
        self.file_hashes = file_hashes
        # A tool's arguments are JSON, where the same words can be spelt with escapes.
        spellings = {
            spelling
            for phrase in phrases
            for spelling in (phrase, json.dumps(phrase)[1:-1], json.dumps(phrase, ensure_ascii=False)[1:-1])
        }
        longest_first = sorted(spellings, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)", re.IGNORECASE)

    def finds(self, text: str) -> bool:
        return bool(self._pattern.search(text))

    def text(self, text: str) -> str:
        return self._pattern.sub(MARK, text)

    def parts(self, parts: Sequence[Part]) -> list[Part]:
        """If any changes, all lose their provider data, which can hold the same words, sealed or not."""
        scrubbed = list(map(self._part, parts))
        provider_data = (part.provider_data for part in scrubbed if isinstance(part, ProviderPart))
        if scrubbed == list(parts) and not any(self.finds(json.dumps(data or "")) for data in provider_data):
            return scrubbed
        return [
            part.model_copy(update={"provider_data": None}) if isinstance(part, ProviderPart) else part
            for part in scrubbed
        ]

    def _part(self, part: Part) -> Part:
        if isinstance(part, File):
            is_removed = part.sha256 in self.file_hashes
            return Text(text=MARK) if is_removed else part.model_copy(update={"name": self.text(part.name)})
        if isinstance(part, ToolCall):
            return part.model_copy(update={"arguments": self.text(part.arguments)})
        return part.model_copy(update={"text": self.text(part.text)})


def is_distinctive(text: str) -> bool:
    return len(text) >= _SHORTEST_DISTINCTIVE_TEXT


def likely_secrets(text: str) -> list[str]:
    """Words that mix letters and digits, or else a message that is one word."""
    words = [word.strip(".,;:?()<>\"'`") for word in text.split()]
    values = [value.rstrip(".,;") for value in _NAMED_VALUE.findall(text)]
    mixed = [
        word
        for word in [*words, *values]
        if len(word) >= 6 and re.search(r"\d", word) and re.search(r"[^\W\d]", word)
    ]
    alone = words if len(words) == 1 and len(words[0]) >= SHORTEST_PHRASE else []
    return list(dict.fromkeys(mixed or alone))[:_MOST_SUGGESTIONS]
