"""What a replay would send, and about what it would cost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile
from typing import Self
from uuid import UUID

from django.db.models import QuerySet

from conversations.core.errors import Invalid
from conversations.core.reply import group_pieces
from conversations.core.setup_change import NO_CHANGE, Change
from conversations.core.tree import shared_length
from conversations.core.unsent import abandoned_depths
from conversations.core.vocabulary import Role
from conversations.db.prepared import prepared
from conversations.models import Cell, Conversation, Replay, Turn
from conversations.models.turns import is_unpruned
from conversations.queries import access
from conversations.queries.catalogue import Catalogue
from conversations.queries.context import context_for
from conversations.queries.paths import Step, ends_left_out, model_of_branch, path_to, steps_to
from conversations.queries.replies import whole_around, whole_through
from conversations.queries.setups import change_on

# Assumed for a prompt that was never answered.
_USUAL_REPLY_TOKENS = 400


@dataclass(frozen=True)
class Call:
    steps: list[Step]
    """Its `copied` and `marked` turns in the order of their path, which is how their setups fold."""
    reply_tokens: int
    """The length of the reply that it stands in for."""

    @classmethod
    def of(cls, copied: list[Step], reply: Sequence[Step]) -> Self:
        marked = [step for step in reply if step.pinned or step.fact_id or step.setup_change_id]
        return cls([*copied, *marked], sum(step.tokens for step in reply) or _USUAL_REPLY_TOKENS)

    @property
    def copied(self) -> list[Step]:
        """The prompts and notes that are added before it."""
        return [step for step in self.steps if step.role != Role.ASSISTANT]

    @property
    def marked(self) -> list[Step]:
        """The pieces of the replies to those which are pinned, have a fact or change the setup."""
        return [step for step in self.steps if step.role == Role.ASSISTANT]


@dataclass(frozen=True)
class ReplayPlan:
    base: list[Step]
    """The path that it goes below."""
    calls: list[Call]
    model: str
    starts: list[Step]
    """The prompts and notes that it could start from: those that the base lacks."""

    @property
    def first_change(self) -> Change:
        """All that the base and the original have changed by the first call."""
        return change_on([*self.base, *self.calls[0].steps])


@dataclass(frozen=True)
class Estimate:
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None


def plan_replay(
    conversation: Conversation,
    last_id: UUID,
    onto_id: UUID | None,
    from_id: UUID | None = None,
    model: str = "",
) -> ReplayPlan:
    branch = steps_to(access.turn_in(conversation, last_id).id)
    base = steps_to(access.turn_in(conversation, onto_id).id if onto_id else None)
    later = _as_sent(branch)[_first_depth(branch, base, from_id) :]
    calls = _joining_left_out(_calls_in(later))
    opening = list(takewhile(lambda step: step.role == Role.ASSISTANT, later))
    if base and base[-1].role == Role.USER and not ends_left_out(base):
        calls.insert(0, Call.of([], opening))
    elif calls and not base:
        # A greeting is not copied, but the setup that starts on it still holds.
        setups = [step for step in opening if step.setup_change_id]
        calls[0] = replace(calls[0], steps=[*setups, *calls[0].steps])
    if not calls:
        raise Invalid("There is nothing to replay: that branch has no later prompts.")
    shared = {step.id for step in base}
    starts = [step for step in branch if step.id not in shared and step.role != Role.ASSISTANT]
    return ReplayPlan(base, calls, model or model_of_branch(conversation, [*branch, *base]), starts)


def calls_from(branch: Sequence[Step], depth: int) -> list[Call]:
    return _joining_left_out(_calls_in(_as_sent(branch)[depth:]))


def suggested_start(last_id: UUID, onto_id: UUID) -> UUID | None:
    """What someone who picks another branch most likely means: its turns since the two parted."""
    branch, base = steps_to(last_id), steps_to(onto_id)
    shared = shared_length([[step.id for step in path] for path in (branch, base)])
    later = branch[shared + _stands_in(base[shared:], branch[shared:]) :]
    return later[0].id if later else None


def estimate(conversation: Conversation, plan: ReplayPlan, change: Change = NO_CHANGE) -> Estimate:
    """Takes each reply to be as long as the original. It knows nothing of tools, summaries or caching."""
    catalogue = Catalogue()
    model = catalogue.target(plan.model).capabilities
    setup = plan.first_change.then(change).applied_to(conversation.setup)
    start = context_for(setup, plan.base, plan.model, model, user_id=conversation.owner_id).plan
    history, sent, written = start.whole_tokens, 0, 0
    for call in plan.calls:
        history += sum(step.tokens for step in call.copied if not step.left_out)
        sent += min(history, start.budget or history)
        length = min(call.reply_tokens, setup.max_tokens or call.reply_tokens)
        history += length
        written += length
    price = catalogue.price(plan.model)
    return Estimate(plan.model, len(plan.calls), sent, written, price.of(sent, written) if price else None)


def turns_of(replay: Replay) -> QuerySet[Turn]:
    return path_to(replay.tip_id).filter(depth__gte=replay.first_depth).unpruned()


def replay_went_on_from(turn: Turn) -> bool:
    """A replay or an experiment added this turn, and then more below it."""
    if Cell.objects.filter(reply__branch_id=turn.branch_id, reply__depth__gt=turn.depth).exists():
        return True
    replays = Replay.objects.filter(conversation=turn.conversation_id, first_depth__lte=turn.depth)
    return replays.filter(tip__branch_id=turn.branch_id, tip__depth__gt=turn.depth).exists()


@prepared
def unfinished_replays(conversation_id: UUID) -> QuerySet[Replay]:
    ended = (Replay.Status.DONE, Replay.Status.DISMISSED)
    replays = Replay.objects.filter(is_unpruned("tip__"), conversation=conversation_id)
    return replays.exclude(status__in=ended).order_by("created_at")


def versions_since(reply: Turn) -> QuerySet[Turn]:
    siblings = reply.conversation.turns.unpruned().filter(parent=reply.parent_id, role=Role.ASSISTANT)
    return siblings.filter(sequence__gte=reply.sequence).order_by("sequence")


def latest_version(reply: Turn) -> Turn:
    return versions_since(reply).last() or reply


def model_last_tried(replay: Replay) -> str:
    """For the reply at which it broke off. Blank if that is not one of this site's."""
    latest = whole_around(latest_version(replay.tip)).last
    return next(iter(latest.models_to_ask), "")


def broken_off_at(replays: Sequence[Replay], end: Turn | None) -> list[Replay]:
    """Those whose last reply this is, or is another version of."""
    broken_off = [replay for replay in replays if replay.status != Replay.Status.RUNNING]
    if not (broken_off and end and end.role == Role.ASSISTANT):
        return []
    parent_ids = {piece.parent_id for piece in whole_through(end).pieces}
    return [replay for replay in broken_off if replay.tip.parent_id in parent_ids]


def _as_sent(branch: Sequence[Step]) -> list[Step]:
    """A prompt that the branch went on without is left out of its copy too."""
    last_prompt = max((depth for depth, step in enumerate(branch) if step.role == Role.USER), default=0)
    unsent = {depth for depth in abandoned_depths(branch) if depth < last_prompt}
    return [step._replace(left_out=True) if depth in unsent else step for depth, step in enumerate(branch)]


def _first_depth(branch: Sequence[Step], base: Sequence[Step], from_id: UUID | None) -> int:
    ids = [step.id for step in branch]
    if from_id:
        if from_id not in ids:
            raise Invalid("The turn to replay from is not on the branch to replay.")
        depth = ids.index(from_id)
        # Naming the first prompt to copy must not lose the reply above it, which is asked for afresh.
        is_next = all(step.role == Role.ASSISTANT for step in branch[len(base) : depth])
        return min(depth, len(base)) if is_next else depth
    # Below a longer branch nothing lies deeper, so take all that the two do not share.
    wholes, count = group_pieces(branch), len(group_pieces(base))
    if count > len(wholes):
        return shared_length([ids, [step.id for step in base]])
    return sum(map(len, wholes[:count]))


def _stands_in(own: Sequence[Step], other: Sequence[Step]) -> bool:
    """A base that has said one thing since they parted is taken for a fix of the other's first."""
    said = [step for step in own if step.role != Role.ASSISTANT]
    if not other or len(said) != 1 or said[0] != own[0] or said[0].role != other[0].role:
        return False
    return len(own) == 1 or any(step.role == Role.USER for step in other[1:])


def _calls_in(steps: Sequence[Step]) -> list[Call]:
    runs = [list(run) for _, run in groupby(steps, key=lambda step: step.role == Role.ASSISTANT)]
    return [
        Call.of(said, answer)
        for said, answer in zip(runs, [*runs[1:], []], strict=False)
        if said[0].role != Role.ASSISTANT and (answer or any(step.role == Role.USER for step in said))
    ]


def _joining_left_out(calls: Sequence[Call]) -> list[Call]:
    """A prompt that is left out gets no reply. It is copied along with the next one."""
    joined, steps = [], []
    for call in calls:
        steps += call.steps
        whole = replace(call, steps=steps)
        if not ends_left_out(whole.copied):
            joined.append(whole)
            steps = []
    return joined
