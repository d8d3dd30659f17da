"""Orders matches by BM25 without its weight for rare words, which would depend on other people's text."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet, Value
from django.db.models.functions import Length, Replace

from conversations.models import SearchEntry, Turn
from conversations.search.index import is_first_piece_with, latest_first
from conversations.search.query import Phrase, as_one

MOST_MATCHES = 2000
_MOST_SCORED_PHRASES = 8
_USUAL_LENGTH = 600
# BM25's k1 and b.
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75


def ranked_turn_ids(turns: QuerySet[Turn], owner_id: int, phrases: Sequence[Phrase]) -> list[UUID]:
    """The latest matches among these turns, best first."""
    if not phrases:
        return []
    # With a join, SQLite would start from all the owner's turns, and not from the matches.
    is_among_them = Exists(turns.filter(pk=OuterRef("turn")))
    scores: dict[UUID, float] = {}
    with closing(latest_first(phrases, owner_id, MOST_MATCHES)) as batches:
        for matches in batches:
            hits = matches.filter(is_among_them, is_first_piece_with(phrases))
            latest = hits.order_by("-pk").values("pk")[: MOST_MATCHES - len(scores)]
            scores.update(_scores(SearchEntry.objects.filter(pk__in=latest), _scored_spellings(phrases)))
            if len(scores) == MOST_MATCHES:
                break
    return sorted(scores, key=lambda turn_id: -scores[turn_id])


def _scores(entries: QuerySet[SearchEntry], spellings: list[str]) -> Iterator[tuple[UUID, float]]:
    lengths_without = (Length(Replace("text", Value(spelling))) for spelling in spellings)
    for turn_id, length, *rest in entries.order_by("-pk").values_list(
        "turn", Length("text"), *lengths_without
    ):
        counts = ((length - left) / len(spelling) for spelling, left in zip(spellings, rest, strict=True))
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length / _USUAL_LENGTH)
        yield turn_id, sum(count / (count + damping) for count in counts)


def _scored_spellings(phrases: Sequence[Phrase]) -> list[str]:
    """The words count again when they stand together, and the last one again when it is whole."""
    scored = [as_one(phrases), Phrase(phrases[-1].terms), *phrases]
    return list(dict.fromkeys(phrase.spelling for phrase in scored))[:_MOST_SCORED_PHRASES]
