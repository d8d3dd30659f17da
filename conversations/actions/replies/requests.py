"""Records what a new reply will be sent."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import QuerySet

from conversations.actions.replies import budgets
from conversations.actions.setups import system_prompt_id
from conversations.context.budget import Plan, budget_for
from conversations.context.history import HISTORY_VERSION
from conversations.context.rework import tokens_for
from conversations.core.errors import TooLarge
from conversations.core.images import has_heic_decoder
from conversations.core.requests import ToolSpec
from conversations.core.setup import Setup
from conversations.core.vocabulary import Role
from conversations.db.prepared import prepared
from conversations.models import ModelSettings, RequestRecord, ToolDefinition, Turn
from conversations.providers.capabilities import settings_for
from conversations.providers.output_limits import OutputRange
from conversations.queries.catalogue import Target
from conversations.queries.context import context_for
from conversations.queries.paths import Step
from conversations.queries.reworks import rework_for


def record_request(
    reply: Turn,
    setup: Setup,
    path: list[Step],
    target: Target,
    client_tools: Sequence[ToolSpec],
    *,
    is_cell: bool = False,
) -> None:
    conversation = reply.conversation
    is_continuation = bool(path) and path[-1].role == Role.ASSISTANT
    rework, _ = rework_for(reply, is_continuation)
    context = context_for(
        setup,
        path,
        target.name,
        target.capabilities,
        client_tools=client_tools,
        user_id=conversation.owner_id,
        extra_tokens=tokens_for(rework),
    )
    plan = context.plan
    excess = _check_fit(setup, plan, target, is_continuation, bool(rework.instruction))
    settings, notices = settings_for(target.capabilities, setup)
    output = OutputRange(target.capabilities, settings, plan.tokens)
    budgets.reserve(budgets.Claim(conversation.owner_id, reply.id, target, output, is_cell=is_cell))
    record = RequestRecord.objects.create(
        reply=reply,
        history_version=HISTORY_VERSION,
        capabilities=settings_row(
            target.capabilities.model_dump() | {"may_convert_heic": has_heic_decoder()}
        ),
        settings=settings_row(settings),
        system_prompt_id=system_prompt_id(conversation, setup),
        stored_options=setup.stored_options(),
        selection=plan.selection.model_copy(update={"sizes": context.sizes}).model_dump(
            exclude_defaults=True
        ),
        summary_id=plan.summary.id if plan.summary else None,
        summary_budget=plan.budget if plan.needs_summary else None,
    )
    if context.facts or context.tools:
        record.facts.add(*context.facts)
        record.tools.add(*_definition_rows(context.tools))
    reply.notices = [*notices, *context.notices, *excess]
    reply.client_tools = [tool.name for tool in client_tools if tool in context.tools]
    if reply.notices or reply.client_tools:
        reply.save(update_fields=["notices", "client_tools"])


def check_prompt_fits(setup: Setup, path: Sequence[Step], target: Target, user_id: int) -> None:
    """Refuses as `record_request` would for a reply to the prompt that ends the path. It writes nothing."""
    plan = context_for(setup, path, target.name, target.capabilities, user_id=user_id).plan
    _check_fit(setup, plan, target, is_continuation=False, is_rework=False)


def _check_fit(setup: Setup, plan: Plan, target: Target, is_continuation: bool, is_rework: bool) -> list[str]:
    """Returns a notice if the budget has to give way, since nobody can shorten a reply to continue it."""
    if plan.fits:
        return []
    size = f"about {plan.tokens:,} tokens, and there is room for {plan.budget:,}"
    if setup.overflow == "refuse":
        raise TooLarge(
            f"This branch needs {size}. Leave some turns out, or let old turns be summarised in the "
            "conversation's settings."
        )
    if is_continuation:
        room = budget_for(target.capabilities, setup.model_copy(update={"context_budget": None}))
        if room is None or plan.tokens <= room:
            return [f"To be continued, this reply and its prompt were sent whole: {size}."]
        raise TooLarge(
            f"To be continued, this reply and its prompt need about {plan.tokens:,} tokens, and the model "
            f"has room for {room:,}. Choose a larger model."
        )
    if is_rework:
        raise TooLarge(
            f"An instruction is sent with the prompt and the reply that it is about. These need {size}. "
            "Regenerate without one, or choose a larger model or budget."
        )
    raise TooLarge(
        f"This message, with the system prompt, tools, facts and turns that are always sent, needs {size}. "
        "Shorten it, always send less, or choose a larger model or budget."
    )


def do_without_prefill(record: RequestRecord) -> None:
    """For a running reply whose prefill was refused, so that the record shows the request that was read."""
    capabilities = settings_row(record.capabilities.values | {"prefill": ""})
    RequestRecord.objects.filter(pk=record.pk).update(capabilities=capabilities)


def settings_row(values: Mapping[str, Any]) -> ModelSettings:
    digest = _digest(values)
    rows = _settings_with(digest) or ModelSettings.objects.get_or_create({"values": values}, digest=digest)
    return rows[0]


@prepared
def _settings_with(digest: str) -> QuerySet[ModelSettings]:
    return ModelSettings.objects.filter(digest=digest)


def definition_row(tool: Mapping[str, Any]) -> ToolDefinition:
    return ToolDefinition.objects.get_or_create(digest=_digest(tool), defaults={"definition": tool})[0]


def _definition_rows(tools: Sequence[ToolSpec]) -> list[ToolDefinition]:
    by_digest = {_digest(tool): tool for tool in (each.model_dump() for each in tools)}
    stored = {row.digest: row for row in ToolDefinition.objects.filter(digest__in=by_digest).only("digest")}
    return [stored.get(digest) or definition_row(tool) for digest, tool in by_digest.items()]


def _digest(values: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
