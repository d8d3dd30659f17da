"""Citations and drawn pictures, from the provider's own chunks in any dialect. An odd one is passed over."""

from collections.abc import Iterator
from typing import Any

from conversations.core.events import Cited, Drew
from conversations.providers.chunks import Chunk
from conversations.providers.deltas import Output


class Extras:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._lists: tuple[Any, Any] = (None, None)
        self._spanless = 0

    def read(self, chunk: Chunk) -> list[Cited | Drew]:
        found: list[Cited | Drew] = []
        if "citations" in chunk or "search_results" in chunk:
            found += self._numbered(chunk.get("citations"), chunk.get("search_results"))
        if not (choices := chunk.get("choices")):
            found += self._of_other_dialects(chunk)
        elif (delta := choices[0].get("delta")) and ("annotations" in delta or "images" in delta):
            for each in _items(delta.get("annotations")) + _items(delta.get("images")):
                found += self._of_openai(each)
        if found and any(isinstance(each, Drew) for each in found):
            self._output.has_begun = True
        return found

    def _numbered(self, citations: Any, results: Any) -> Iterator[Cited]:
        """Perplexity repeats both lists in every chunk. The text's numbers mean the first, if it is there."""
        if (citations, results) == self._lists:
            return
        self._lists = (citations, results)
        for number, source in enumerate(_items(citations), start=1):
            yield from _cited(source if isinstance(source, dict) else {"url": source}, number)
        for number, source in enumerate(_items(results), start=1):
            yield from _cited(source, None if citations else number)

    def _of_openai(self, item: Any) -> Iterator[Cited | Drew]:
        match item:
            case {"image_url": {"url": str(url)}}:
                yield Drew(url)
            case {"type": "url_citation", "url_citation": dict(source)} | (
                {"type": "url_citation"} as source
            ):
                # With no span, it is one of Perplexity's list, passed on by OpenRouter.
                has_span = bool(source.get("end_index"))
                self._spanless += not has_span
                yield from _cited(source, None if has_span else self._spanless)

    def _of_other_dialects(self, chunk: Chunk) -> Iterator[Cited | Drew]:
        match chunk:
            case {"type": "response.output_text.annotation.added", "annotation": annotation}:
                yield from self._of_openai(annotation)
            case {"type": "content_block_delta", "delta": {"citation": source}}:
                yield from _cited(source)
            case {"candidates": [dict(candidate), *_]}:
                yield from self._of_gemini(candidate)

    def _of_gemini(self, candidate: dict[str, Any]) -> Iterator[Cited | Drew]:
        for part in _items((candidate.get("content") or {}).get("parts")):
            match part:
                case {"thought": True}:
                    pass  # A draft of the picture.
                case {"inlineData": {"mimeType": str(kind), "data": str(data)}} if kind.startswith("image/"):
                    yield Drew(f"data:{kind};base64,{data}")
        for source in _items((candidate.get("groundingMetadata") or {}).get("groundingChunks")):
            yield from _cited(source.get("web"))
        for source in _items((candidate.get("citationMetadata") or {}).get("citationSources")):
            yield from _cited(source)


def _cited(source: Any, number: int | None = None) -> Iterator[Cited]:
    match source:
        case {"url": str(url)} | {"uri": str(url)}:
            title = source.get("title")
            yield Cited(url, title if isinstance(title, str) else "", number)


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
