"""A person's starred turns, across their conversations."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import F

from conversations.core.reply import Whole
from conversations.core.vocabulary import Role
from conversations.models import BranchLabel, Turn, User
from conversations.models.turns import TurnQuerySet, is_unpruned
from conversations.queries import access
from conversations.queries.replies import whole_around, whole_through
from conversations.rendering.preview import gist_of, preview_of

_EXCERPT_LENGTH = 240


@dataclass(frozen=True)
class Starred:
    turn: Turn
    """The first piece that has a star."""
    whole: Whole[Turn]
    branch_name: str
    branch_start: str
    """The first words of its branch, if that forks from another."""

    @property
    def excerpt(self) -> str:
        return preview_of(self.turn.role, gist_of(self.whole.parts, self.turn.quote), _EXCERPT_LENGTH)


def starred_turns(user: User) -> TurnQuerySet:
    """Newest first, with one turn for each whole reply."""
    # Found once, since that looks at each of the person's conversations.
    with_stars = set(access.listed_turns(user).filter(starred=True).values_list("conversation", flat=True))
    starred = Turn.objects.unpruned().filter(starred=True, conversation__in=with_stars)
    continuations = starred.filter(role=Role.ASSISTANT, parent__role=Role.ASSISTANT).only("role", "parent")
    repeats = [
        turn.id for turn in continuations if any(each.starred for each in whole_through(turn).pieces[:-1])
    ]
    # A correction copies a star along with its turn.
    corrected = starred.filter(is_carried=True, copied_from__conversation=F("conversation"))
    repeats += corrected.values_list("copied_from_id", flat=True)
    return starred.exclude(pk__in=repeats).select_related("conversation").order_by("-created_at", "-id")


def with_branches(turns: Iterable[Turn]) -> list[Starred]:
    wholes = [(turn, whole_around(turn)) for turn in turns]
    branch_ids = {turn.branch_id for turn, _ in wholes}
    labels = BranchLabel.objects.filter(is_unpruned("turn__"), is_main=False, turn__branch_id__in=branch_ids)
    names: dict[UUID, str] = dict(labels.values_list("turn__branch_id", "name"))
    forks = Turn.objects.unpruned().filter(pk__in=branch_ids, sequence__gt=1)
    starts = dict(forks.values_list("pk", "preview"))
    return [
        Starred(turn, whole, names.get(turn.branch_id, ""), starts.get(turn.branch_id, ""))
        for turn, whole in wholes
    ]
