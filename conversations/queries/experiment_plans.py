"""What an experiment would send, and about what it would cost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from django.conf import settings

from conversations.core.errors import Invalid
from conversations.core.experiments import NewVariant, named
from conversations.core.parts import Text
from conversations.core.setup_change import Change, folded
from conversations.core.tokens import turn_tokens
from conversations.core.vocabulary import Role
from conversations.models import Conversation, Experiment, Turn
from conversations.queries import access
from conversations.queries.allowances import budgets_of, standing_of
from conversations.queries.catalogue import Catalogue
from conversations.queries.experiments import as_new, base_of, check_has_prompt, prompts_of
from conversations.queries.paths import Step, model_of_branch, steps_to
from conversations.queries.replays import Call, Estimate, ReplayPlan, calls_from, estimate
from conversations.queries.setups import changes_on


@dataclass(frozen=True)
class ExperimentPlan:
    base: list[Step]
    """The history that all columns share."""
    calls: list[Call]
    """One for each row."""
    changes: list[Change]
    """What the source changed in each row."""
    variants: list[NewVariant]
    """Those to add, each with its name and model."""


@dataclass(frozen=True)
class VariantEstimate(Estimate):
    name: str


@dataclass(frozen=True)
class ExperimentEstimate:
    variants: list[VariantEstimate]
    rows: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """None unless every price is known."""
    known_cost: float
    """That of the variants whose price is known."""
    unpriced: list[str]
    """The models whose price is not."""
    shortfall: str | None
    """Says which budget would probably run out before the end."""


def plan_experiment(
    conversation: Conversation, last_id: UUID, variants: Sequence[NewVariant], from_id: UUID | None = None
) -> ExperimentPlan:
    branch = steps_to(access.turn_in(conversation, last_id).id)
    depth = _first_depth(branch, from_id)
    if not (calls := calls_from(branch, depth)):
        raise Invalid("There is nothing to try: that branch has no prompt that a model would be sent.")
    made = changes_on(branch)
    changes = [folded(made[step.id] for step in call.steps if step.id in made) for call in calls]
    plan = ExperimentPlan(branch[:depth], calls, changes, [])
    return _with(conversation, plan, variants, [], model_of_branch(conversation, branch))


def plan_more(experiment: Experiment, variants: Sequence[NewVariant]) -> ExperimentPlan:
    """For variants that join it later. With no model, one gets that of the first column."""
    conversation, rows = experiment.conversation, list(experiment.rows.all())
    base = base_of(experiment)
    prompts, calls = prompts_of(experiment.id, rows), []
    answered = Turn.objects.filter(cell__variant__experiment=experiment).exclude(tokens=0)
    lengths = {turn.cell.row: turn for turn in answered.select_related("cell").defer("stored_parts")}
    for row in rows:
        check_has_prompt(row, prompts[row.position])
        said = prompts[row.position] or [Turn(role=Role.USER, tokens=turn_tokens([Text(text=row.text)]))]
        copied = [_step_of(turn)._replace(left_out=at in row.left_out) for at, turn in enumerate(said)]
        reply = [_step_of(lengths[row.position])] if row.position in lengths else []
        calls.append(replace(Call.of(copied, reply), steps=copied))
    plan = ExperimentPlan(steps_to(base.id if base else None), calls, [row.change for row in rows], [])
    present = list(map(as_new, experiment.variants.all()))
    return _with(conversation, plan, variants, present, present[0].model if present else conversation.model)


def estimate_experiment(conversation: Conversation, plan: ExperimentPlan) -> ExperimentEstimate:
    """Takes each reply to be as long as the original."""
    each = []
    for variant in plan.variants:
        replay = ReplayPlan(plan.base, plan.calls, variant.model, [])
        figures = estimate(conversation, replay, plan.changes[0].then(variant.setup))
        each.append(VariantEstimate(name=variant.name, **vars(figures)))
    sent, written = sum(one.input_tokens for one in each), sum(one.output_tokens for one in each)
    known = sum(one.cost or 0 for one in each)
    unpriced = list(dict.fromkeys(one.model for one in each if one.cost is None))
    return ExperimentEstimate(
        variants=each,
        rows=len(plan.calls),
        calls=sum(one.calls for one in each),
        input_tokens=sent,
        output_tokens=written,
        cost=None if unpriced else known,
        known_cost=known,
        unpriced=unpriced,
        shortfall=_shortfall(conversation.owner_id, sent + written, known, unpriced),
    )


def sure_shortfall(conversation: Conversation, plan: ExperimentPlan) -> str | None:
    """Says which budget would run out even if every reply were empty."""
    if not budgets_of(conversation.owner_id):
        return None
    silent = [replace(call, reply_tokens=0) for call in plan.calls]
    least = estimate_experiment(conversation, replace(plan, calls=silent))
    return _shortfall(conversation.owner_id, least.input_tokens, least.known_cost, least.unpriced, "at least")


def check_variant_count(count: int) -> None:
    if count > settings.MAX_VARIANTS:
        raise Invalid(
            f"An experiment has at most {settings.MAX_VARIANTS} variants (COPPICE_MAX_VARIANTS), "
            f"and this one would have {count:,}."
        )


def _shortfall(
    user_id: int, tokens: int, cost: float, unpriced: Sequence[str], roughly: str = "about"
) -> str | None:
    budgets = budgets_of(user_id)
    if unpriced and budgets and all(budget.tokens is None for budget in budgets):
        return f"Your budget is in dollars, and the price of {unpriced[0]} is not known."
    for standing in (standing_of(budget, user_id) for budget in budgets):
        for measure in standing.measures:
            need, left = cost if measure.is_money else tokens, max(0, measure.size - measure.spent)
            if need > left:
                needs = f"This needs {roughly} {measure.in_words(need)}"
                return f"{needs}, and {standing.name} has {measure.in_words(left)} left."
    return None


def _with(
    conversation: Conversation,
    plan: ExperimentPlan,
    new: Sequence[NewVariant],
    present: Sequence[NewVariant],
    usual_model: str,
) -> ExperimentPlan:
    if not new:
        raise Invalid("An experiment needs at least one variant.")
    check_variant_count(len(present) + len(new))
    catalogue = Catalogue(conversation.owner)
    new = [replace(each, model=catalogue.target(each.model or usual_model).name) for each in new]
    return replace(plan, variants=named(new, present))


def _first_depth(branch: Sequence[Step], from_id: UUID | None) -> int:
    """A reply stands for the prompt that it answers. A greeting that opens the branch is shared."""
    ids = [step.id for step in branch]
    if from_id and from_id not in ids:
        raise Invalid("The turn to start from is not on that branch.")
    asked = ids.index(from_id) if from_id else 0
    said = [depth for depth, step in enumerate(branch) if step.role != Role.ASSISTANT]
    return max((depth for depth in said if depth <= asked), default=min(said, default=len(branch)))


def _step_of(turn: Turn) -> Step:
    return Step(*(getattr(turn, name) for name in Step._fields))
