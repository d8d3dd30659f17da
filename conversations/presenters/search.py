"""One person's search, for the dialog and the API."""

from dataclasses import dataclass
from uuid import UUID

from conversations.actions import indexing
from conversations.models import User
from conversations.queries import access
from conversations.search.hits import TitleHit, TurnHit, title_hits, turn_hits
from conversations.search.query import parse
from conversations.search.ranking import MOST_MATCHES, ranked_turn_ids
from conversations.search.titles import ids_with_title

_TURNS_PER_PAGE, _TITLES_PER_PAGE = 20, 4


@dataclass(frozen=True)
class ResultsPage:
    titles: list[TitleHit]
    turns: list[TurnHit]
    has_more: bool


class Search:
    def __init__(self, user: User, query: str, conversation_id: UUID | None = None) -> None:
        indexing.catch_up(user)
        self._phrases = parse(query)
        turns = access.own_turns(user)
        if conversation_id:
            turns = turns.filter(conversation=access.own_conversation(user, conversation_id))
        everything = access.own_conversations(user)
        self._title_ids = [] if conversation_id else ids_with_title(user, everything, self._phrases)
        self.title_count = len(self._title_ids)
        self._turn_ids = ranked_turn_ids(turns, user.pk, self._phrases)
        self.turn_count = len(self._turn_ids)
        self.is_cut_short = self.turn_count == MOST_MATCHES

    def turns(self, offset: int, limit: int) -> list[TurnHit]:
        return turn_hits(self._turn_ids[offset : offset + limit], self._phrases)

    def titles(self, offset: int, limit: int) -> list[TitleHit]:
        return title_hits(self._title_ids[offset : offset + limit], self._phrases)

    def page(self, number: int) -> ResultsPage:
        """Counts from 0. Each page has a few titles, so that they never crowd out the turns."""
        first_turn, first_title = number * _TURNS_PER_PAGE, number * _TITLES_PER_PAGE
        return ResultsPage(
            titles=self.titles(first_title, _TITLES_PER_PAGE),
            turns=self.turns(first_turn, _TURNS_PER_PAGE),
            has_more=self.turn_count > first_turn + _TURNS_PER_PAGE
            or self.title_count > first_title + _TITLES_PER_PAGE,
        )
