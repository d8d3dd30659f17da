"""Works out what a model would be sent from a path, as things stand now."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from conversations.context.budget import Entry, KnownSummary, Plan, Sizes, budget_for, plan_context
from conversations.context.counts import Weights, corrected, window_after
from conversations.context.summaries import system_text
from conversations.core.options import Options
from conversations.core.reply import group_pieces
from conversations.core.requests import Capabilities, ToolSpec
from conversations.core.setup import Setup
from conversations.core.tokens import text_tokens, tool_tokens
from conversations.core.unsent import abandoned_depths
from conversations.core.vocabulary import NEVER_SENT
from conversations.models import Fact, Summary
from conversations.queries.counts import latest_count
from conversations.queries.file_tokens import sized_for
from conversations.queries.paths import Step, path_to
from conversations.queries.tools import Toolbox


@dataclass(frozen=True)
class Context:
    plan: Plan
    sizes: Sizes
    facts: list[Fact]
    tools: list[ToolSpec]
    notices: list[str]


def context_for(
    setup: Setup,
    path: Sequence[Step],
    model_name: str,
    model: Capabilities,
    unsent: Sequence[Entry] = (),
    client_tools: Sequence[ToolSpec] = (),
    user_id: int | None = None,
    extra_tokens: int = 0,
) -> Context:
    """`unsent` stands for a message that has yet to be added below the path.

    `extra_tokens` go with this one request, whatever is cut.
    """
    fact_ids = [step.fact_id for step in path if step.fact_id]
    facts = list(Fact.objects.filter(pk__in=fact_ids)) if fact_ids else []
    tools, notices = _tools(setup.tools, client_tools, model, user_id)
    fixed = system_text(setup.whole_prompt, [fact.text for fact in facts], "")
    fixed_tokens = text_tokens(fixed) + sum(map(tool_tokens, tools)) + extra_tokens
    plain = Weights(entries_of(path, model, unsent), fixed_tokens)
    count = latest_count(path, model_name)
    weights, earlier = corrected(plain, count), count.sizes if count else None
    window, is_guessed = window_after(model, earlier), bool(earlier and earlier.is_guessed)
    plan = plan_on(path, weights, budget_for(model.model_copy(update={"window": window}), setup), setup)
    if is_guessed and not plan.fits:
        # A guess is no reason to refuse a message.
        plan = replace(plan, budget=budget_for(model, setup))
    sizes = Sizes.of(plan, weights.entries, plain.entries, plain.fixed_tokens)
    sizes = sizes.having_found(window, model.window, is_guessed)
    return Context(plan, sizes, facts, tools, [*notices, plan.notice] if plan.notice else notices)


def plan_on(path: Sequence[Step], weights: Weights, budget: int | None, options: Options) -> Plan:
    plan = plan_context(weights.entries, weights.fixed_tokens, budget, options)
    if plan.selection.cut and options.overflow == "summarise":
        return plan_context(weights.entries, weights.fixed_tokens, budget, options, _summaries_on(path))
    return plan


def entries_of(path: Sequence[Step], model: Capabilities, unsent: Sequence[Entry] = ()) -> list[Entry]:
    """A pin on any piece of a reply holds for all of it."""
    path = sized_for(path, model)
    replies = group_pieces(path)
    # With no message below it, the last reply is about to be carried on.
    abandoned = set(abandoned_depths(path if unsent or not path else path[: -len(replies[-1])]))
    entries: list[Entry] = []
    for pieces in replies:
        is_pinned = any(step.pinned for step in pieces)
        for step in pieces:
            is_abandoned = len(entries) in abandoned
            tokens = 0 if is_abandoned or step.status in NEVER_SENT else step.tokens
            entries.append(Entry(step.role, tokens, is_pinned, step.left_out, is_abandoned))
    return [*entries, *unsent]


def _summaries_on(path: Sequence[Step]) -> list[KnownSummary]:
    summaries = Summary.objects.filter(last_turn__in=path_to(path[-1].id)).order_by("pk")
    return [
        KnownSummary(summary_id, depth + 1, tokens, left_out, written_by_user)
        for summary_id, depth, tokens, left_out, written_by_user in summaries.values_list(
            "pk", "last_turn__depth", "tokens", "left_out", "written_by_user"
        )
    ]


def _tools(
    names: Sequence[str], client_tools: Sequence[ToolSpec], model: Capabilities, user_id: int | None
) -> tuple[list[ToolSpec], list[str]]:
    if not names and not client_tools:
        return [], []
    if not model.tools:
        return [], ["No tools were offered: this model does not take them."]
    toolbox = Toolbox(user_id)
    available = toolbox.tools()
    missing = [toolbox.why_absent(name) for name in names if name not in available]
    return [*(available[name].tool.spec for name in names if name in available), *client_tools], missing
