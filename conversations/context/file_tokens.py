"""How a file's size depends on the model. A PDF's pages may be read as images, and a picture may not go."""

from collections.abc import Sequence

from conversations.context.media_limits import MEDIA_LIMITS
from conversations.core.parts import File, Part, files_of
from conversations.core.requests import Capabilities
from conversations.core.tokens import IMAGE_TOKENS

PLACEHOLDER_TOKENS = 20


def pages_taken(model: Capabilities) -> int:
    return MEDIA_LIMITS[model.dialect].pages if "application/pdf" in model.media_types else 0


def tokens_per_page(model: Capabilities) -> int:
    return MEDIA_LIMITS[model.dialect].page_tokens


def takes_pictures(model: Capabilities) -> bool:
    return any(media_type.startswith("image/") for media_type in model.media_types)


def tokens_saved_by_placeholders(parts: Sequence[Part], model: Capabilities) -> int:
    if takes_pictures(model):
        return 0
    return sum(file.kind == "image" for file in files_of(parts)) * (IMAGE_TOKENS - PLACEHOLDER_TOKENS)


def page_tokens(newest_first: Sequence[File], model: Capabilities) -> list[int]:
    """For each file, what its pages add to its text. Nothing for one that has no room, and goes as text."""
    pages_left, bytes_left = pages_taken(model), MEDIA_LIMITS[model.dialect].total_bytes
    tokens = []
    for file in newest_first:
        pages = file.pages or 0
        goes_whole = file.kind == "pdf" and pages <= pages_left and file.size <= bytes_left
        tokens.append(pages * tokens_per_page(model) if goes_whole else 0)
        if goes_whole:
            pages_left, bytes_left = pages_left - pages, bytes_left - file.size
    return tokens
