"""What the branch map fetches, for an owner or a reviewer."""

from django.db.models import QuerySet
from django.http import HttpRequest, JsonResponse

from conversations.core.text import make_storable
from conversations.models import Turn
from conversations.queries.outline import Outline
from conversations.rendering.preview import preview_of, shortened
from conversations.search.hits import snippet_from
from conversations.search.index import entries_with_words, is_first_piece_with
from conversations.search.query import LONGEST_QUERY, parse
from conversations.search.reading import pieces_read_with

GLIMPSE_LENGTH = 600


def outline_response(outline: Outline) -> JsonResponse:
    return JsonResponse(vars(outline), json_dumps_params={"separators": (",", ":")})


def matches_response(turns: QuerySet[Turn], words: str) -> JsonResponse:
    hits = entries_with_words(words).filter(is_first_piece_with(parse(words)))
    found = turns.filter(pk__in=hits.values("turn_id"))
    return JsonResponse({"turns": list(found.values_list("id", flat=True))})


def glimpse_response(turn: Turn, words: str) -> JsonResponse:
    # The filter's words may lie too far in for the opening to show them.
    found = snippet_from(pieces_read_with(turn), parse(words))
    text = preview_of(turn.role, found.text if found.highlights else turn.text, GLIMPSE_LENGTH)
    return JsonResponse({"text": text or shortened(turn.error, GLIMPSE_LENGTH) or turn.preview})


def words_in(request: HttpRequest) -> str:
    return make_storable(request.GET.get("q", ""))[:LONGEST_QUERY].strip()
