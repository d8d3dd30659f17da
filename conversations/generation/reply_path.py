"""What a tool may see on behalf of one reply."""

from django.db.models import QuerySet

from conversations.background.tool_discovery import StoredRecords
from conversations.core.reply import Whole
from conversations.core.vocabulary import SENT_TO_MODELS
from conversations.db.connections import in_database
from conversations.models import Turn, User
from conversations.queries.paths import path_to
from conversations.queries.replies import whole_around
from conversations.queries.unsent import sent_on_some_branch
from conversations.search.hits import turn_hits
from conversations.search.query import parse
from conversations.search.ranking import ranked_turn_ids
from conversations.tools.mcp.servers import McpAddress
from conversations.tools.path import MOST_LISTED, Excerpt, Listing, Reading


class ReplyPath:
    def __init__(self, reply: Turn) -> None:
        self.reply_id, self._conversation = reply.id, reply.conversation
        # What a model would not be sent on its own branch is not shown from another.
        self._others = sent_on_some_branch(reply.conversation).exclude(pk__in=path_to(reply.id).values("pk"))

    async def time_zone(self) -> str:
        owner = await in_database(User.objects.get, pk=self._conversation.owner_id)
        return owner.time_zone

    def records_of(self, server: McpAddress) -> StoredRecords:
        return StoredRecords(server, self._conversation.owner_id)

    async def other_ends(self) -> Listing:
        return await in_database(self._ends)

    async def search_others(self, query: str) -> Listing:
        return await in_database(self._search, query)

    async def read_other(self, number: int) -> Reading | None:
        return await in_database(self._read, number)

    def _ends(self) -> Listing:
        """The turns with only side questions to show below them, however many hidden turns lie between."""
        shown = set(self._others.values_list("pk", flat=True))
        ends, goes_on = [], set()
        latest_first = self._conversation.turns.order_by("-sequence")
        for pk, parent_id, quote in latest_first.values_list("pk", "parent", "quote"):
            if not quote and (pk in goes_on or pk in shown):
                goes_on.add(parent_id)
            if pk in shown and pk not in goes_on:
                ends.append(pk)
        return Listing(_previews(self._others.filter(pk__in=ends[:MOST_LISTED])).excerpts, len(ends))

    def _search(self, query: str) -> Listing:
        phrases = parse(query)
        turn_ids = ranked_turn_ids(self._others, self._conversation.owner_id, phrases)
        # A snippet can reach back into an earlier piece of its reply.
        hits = [hit for hit in turn_hits(turn_ids[:MOST_LISTED], phrases) if all(map(_is_sent, hit.pieces))]
        return Listing([Excerpt(h.turn.sequence, h.turn.role, h.snippet.text) for h in hits], len(turn_ids))

    def _read(self, number: int) -> Reading | None:
        turn = self._others.filter(sequence=number).first()
        if turn is None:
            return None
        pieces = list(filter(_is_sent, whole_around(turn).pieces))
        whole = Whole(pieces)
        return Reading(
            earlier=_previews(self._others.filter(pk__in=path_to(whole.first.parent_id).values("pk"))),
            turn=Excerpt(number, turn.role, "\n".join([whole.text, *(file.name for file in whole.files)])),
            children=_previews(
                self._others.filter(parent__in=pieces).exclude(pk__in=[each.pk for each in pieces])
            ),
        )


def _is_sent(turn: Turn) -> bool:
    return turn.status in SENT_TO_MODELS and not turn.left_out


def _previews(turns: QuerySet[Turn]) -> Listing:
    """The latest of them, in the order in which they were written."""
    latest = turns.order_by("-sequence").values_list("sequence", "role", "preview")[:MOST_LISTED]
    return Listing([Excerpt(*row) for row in reversed(list(latest))], turns.count())
