"""Which stored summaries are in force. One is only while the same turns are left out as when it was made."""

from conversations.core.errors import NotFound
from conversations.models import Summary, Turn
from conversations.models.turns import is_unpruned
from conversations.queries.paths import path_to


def summary_ending_on(turn: Turn) -> Summary:
    """The one that requests would use, or else the newest."""
    summaries = list(turn.summaries.order_by("-pk"))
    if not summaries:
        raise NotFound("No summary ends on this turn.")
    return next(filter(_is_in_force, summaries), summaries[0])


def own_words_in(summary: Summary) -> str:
    """What a person wrote in it, or in the one that it carries on from."""
    edited = Summary.objects.filter(written_by_user=True, last_turn__in=path_to(summary.last_turn_id))
    in_force = filter(_is_in_force, edited.order_by("-last_turn__depth", "-pk"))
    return next((each.text for each in in_force), "")


def edited_summaries_over(turn: Turn) -> set[Summary]:
    """Those in force, on any branch, that a person wrote and that stand in for this turn."""
    edited = Summary.objects.filter(
        is_unpruned("last_turn__"),
        written_by_user=True,
        last_turn__conversation=turn.conversation_id,
        last_turn__depth__gte=turn.depth,
    )
    return {
        summary
        for summary in edited
        if path_to(summary.last_turn_id).filter(pk=turn.pk).exists() and _is_in_force(summary)
    }


def _is_in_force(summary: Summary) -> bool:
    left_out = path_to(summary.last_turn_id).filter(left_out=True).values_list("depth", flat=True)
    return list(left_out) == list(summary.left_out)
