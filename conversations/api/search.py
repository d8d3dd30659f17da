from datetime import datetime
from uuid import UUID

from django.urls import reverse
from ninja import Field, Query, Router, Schema

from conversations.api.auth import ApiRequest
from conversations.api.paging import BoundedPages
from conversations.presenters.search import Search
from conversations.search.hits import TitleHit, TurnHit
from conversations.search.query import LONGEST_QUERY

router = Router(tags=["search"])


class SearchQuery(BoundedPages.Input):
    q: str = Field(max_length=LONGEST_QUERY)
    conversation: UUID | None = None


class TurnHitOut(Schema):
    turn_id: UUID
    conversation_id: UUID
    url: str
    title: str
    role: str
    created_at: datetime
    snippet: str = Field(description="Plain text, not HTML.")
    highlights: list[tuple[int, int]] = Field(description="Starts and ends in the snippet, in code points.")


class TitleHitOut(Schema):
    conversation_id: UUID
    url: str
    title: str


class SearchOut(Schema):
    items: list[TurnHitOut]
    count: int
    conversations: list[TitleHitOut] = Field(description="Those whose titles match, paged like the items.")


@router.get("/search", response=SearchOut)
def search(request: ApiRequest, query: Query[SearchQuery]) -> SearchOut:
    found = Search(request.auth, query.q, query.conversation)
    return SearchOut(
        items=[_turn_out(hit) for hit in found.turns(query.offset, query.limit)],
        count=found.turn_count,
        conversations=[_title_out(hit) for hit in found.titles(query.offset, query.limit)],
    )


def _turn_out(hit: TurnHit) -> TurnHitOut:
    turn = hit.turn
    return TurnHitOut(
        turn_id=turn.id,
        conversation_id=turn.conversation_id,
        url=turn.get_absolute_url(),
        title=turn.conversation.title,
        role=turn.role,
        created_at=turn.created_at,
        snippet=hit.snippet.text,
        highlights=hit.snippet.highlights,
    )


def _title_out(hit: TitleHit) -> TitleHitOut:
    url = reverse("conversation", args=[hit.conversation_id])
    return TitleHitOut(conversation_id=hit.conversation_id, url=url, title=hit.title.text)
