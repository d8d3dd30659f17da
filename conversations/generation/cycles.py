"""A reply's loop: model, tool calls, results, model."""

from dataclasses import replace

from django.conf import settings

from conversations.actions.replies import budgets, reply_limits, running
from conversations.actions.replies.refitting import refit
from conversations.actions.replies.requests import do_without_prefill
from conversations.actions.replies.running import Ending
from conversations.context.budget import budget_for
from conversations.context.dropping import notices_of_dropping
from conversations.core.errors import FailureKind, ProviderError, TooMany
from conversations.core.events import Finished, Preparing
from conversations.core.parts import open_calls, split_into_cycles
from conversations.core.requests import Capabilities
from conversations.core.text import make_storable
from conversations.core.tokens import request_tokens
from conversations.core.vocabulary import CYCLE_LIMIT, Status
from conversations.db.connections import OUTAGE, in_database
from conversations.generation.blocks import block_in_words
from conversations.generation.call import ModelCall
from conversations.generation.output import Output
from conversations.generation.summaries import provide_summary
from conversations.generation.tool_calls import close_calls_at_limit, run_open_calls
from conversations.models import RequestRecord, Turn
from conversations.providers.prefill import may_be_refusal
from conversations.providers.too_long import stated_in
from conversations.queries.catalogue import Catalogue, Target
from conversations.queries.reports import want_listing
from conversations.queries.requests import Rebuilt, record_of, request_after

_PAST_BUDGET = "Tool results took this reply past the context budget"
_PREFILL_REFUSED = "The model refused to be given the start of its reply, so it was asked to go on instead."
_MOST_REFITS = 3


class Cycles:
    """Starts from whatever the reply has stored, so it also resumes one that waited for approval."""

    def __init__(self, reply: Turn, output: Output) -> None:
        self.reply, self.output = reply, output
        self.notices: list[str] = list(reply.notices)
        self.unrecorded: ModelCall | None = None
        """The latest call, until the ledger has it."""
        self._count = len(reply.stored_cycles)
        self._surplus = 0
        """By how much the last call's count passed its estimate."""

    async def run(self) -> Ending:
        start = await in_database(self._start)
        if start is None:
            return running.STOPPED
        target, record, first_request = start
        await self._summarise(target, record)
        while True:
            if open_calls(self.output.parts):
                await run_open_calls(self.reply, self.output)
                if open_calls(self.output.parts):
                    return Ending(Status.WAITING)
            finished = await self._call_until_it_fits(target, record, first_request)
            first_request = None
            if finished.reason != "tool_calls" or not open_calls(self.output.parts):
                return _ending_of(finished)
            if self._count >= settings.MAX_CYCLES:
                close_calls_at_limit(self.output)
                return Ending(Status.COMPLETE, CYCLE_LIMIT, make_storable(finished.provider_reason))
            await self._record_call()

    def _start(self) -> tuple[Target, RequestRecord, Rebuilt | None] | None:
        """All that the first call needs, in one hop to the database."""
        # It may have been stopped or deleted since it was added, or this may be a repeated command.
        if not running.may_go_on(self.reply.id):
            return None
        target, record = self._target(), record_of(self.reply)
        is_ready = not (record.summary_budget or self.output.parts)
        return target, record, request_after(self.reply, [], record) if is_ready else None

    def _target(self) -> Target:
        """A reply can wait on a tool for days, and its owner may have lost the model meanwhile."""
        owner = self.reply.conversation.owner if self.reply.stored_cycles else None
        return Catalogue(owner, payer_id=self.reply.conversation.owner_id).target(self.reply.model)

    async def _summarise(self, target: Target, record: RequestRecord) -> None:
        if record.summary_budget:
            self.output.add(Preparing("Summarising earlier turns…"))
            self._tell(*await provide_summary(self.reply, record, target, record.summary_budget))
            self.output.add(Preparing(f"Waiting for {target.name}…"))

    def _tell(self, *notices: str) -> None:
        self.notices += (notice for notice in notices if notice and notice not in self.notices)

    async def _call_until_it_fits(
        self, target: Target, record: RequestRecord, rebuilt: Rebuilt | None
    ) -> Finished:
        for _ in range(_MOST_REFITS):
            try:
                return await self._call_in_a_way_it_takes(target, record, rebuilt)
            except ProviderError as error:
                call = self.unrecorded
                if error.kind != FailureKind.CONTEXT_TOO_LONG or call is None or call.has_output:
                    raise
                # Its server may have been started again with another window.
                want_listing(target.name.partition("/")[0])
                refused = (self.reply, self.output.parts, stated_in(error), call.output_limit)
                if not (smaller := await in_database(refit, *refused)):
                    raise
            self._forget_refused_call()
            rebuilt = None
            self._tell(*smaller.notices)
            # Or the refused call's hold would leave no budget for the summary.
            await in_database(budgets.await_next_call, self.reply.id)
            await self._summarise(target, smaller.record)
        return await self._call_in_a_way_it_takes(target, record, rebuilt)

    async def _call_in_a_way_it_takes(
        self, target: Target, record: RequestRecord, rebuilt: Rebuilt | None
    ) -> Finished:
        rebuilt = rebuilt or await in_database(request_after, self.reply, self.output.parts)
        try:
            return await self._call_model(target, record, rebuilt)
        except ProviderError as error:
            call = self.unrecorded
            if not (rebuilt.request.is_prefilled and call and not call.has_output and may_be_refusal(error)):
                raise
        self._forget_refused_call()
        self._tell(_PREFILL_REFUSED)
        await in_database(do_without_prefill, record)
        return await self._call_model(target, record, await in_database(request_after, self.reply, []))

    def _forget_refused_call(self) -> None:
        """A refusal is free, and is no cycle."""
        self.unrecorded, self._count, self._surplus = None, self._count - 1, 0

    async def _call_model(self, target: Target, record: RequestRecord, rebuilt: Rebuilt) -> Finished:
        self._tell(*rebuilt.notices)
        estimate = request_tokens(rebuilt.request)
        rebuilt = replace(rebuilt, request=replace(rebuilt.request, tokens=estimate + self._surplus))
        if self.output.parts:
            self._check_budget(record, request_tokens(rebuilt.request))
        earlier_calls = len(split_into_cycles(self.output.parts))
        grant = await in_database(reply_limits.grant_call, self.reply, target, rebuilt, earlier_calls)

        async def record_limit(limit: int) -> None:
            await in_database(reply_limits.record_limit, self.reply.id, earlier_calls, limit)

        self._count += 1
        self.unrecorded = call = ModelCall(target, rebuilt.request, self.output, grant, record_limit)
        finished = await call.complete()
        if call.is_spoilt_cell:
            raise TooMany(f"{call.cut_by_budget} Retry it when the budget has more room.")
        self._tell(call.cut_by_budget, *notices_of_dropping(rebuilt.request, finished.usage))
        self._surplus = max(0, finished.usage.input_tokens - estimate)
        return finished

    def _check_budget(self, record: RequestRecord, tokens: int) -> None:
        """Only a provider's refusal cuts turns in mid-reply, as the model has already acted on them."""
        budget = budget_for(Capabilities.model_validate(record.capabilities.values), record.options)
        if budget is None or tokens <= budget:
            return
        excess = f"{_PAST_BUDGET}: about {tokens:,} tokens, where there is room for {budget:,}."
        if record.options.overflow == "refuse":
            raise ProviderError(FailureKind.CONTEXT_TOO_LONG, f"{excess} They were not sent.")
        self.notices = [notice for notice in self.notices if not notice.startswith(_PAST_BUDGET)]
        self.notices.append(f"{excess} They were sent whole.")

    async def _record_call(self) -> None:
        call, self.unrecorded = self.unrecorded, None
        assert call is not None
        try:
            await in_database(running.record_cycle, self.reply, call.cycle())
        except OUTAGE:
            self.unrecorded = call
            raise
        await in_database(budgets.await_next_call, self.reply.id)


def _ending_of(finished: Finished) -> Ending:
    provider_reason = make_storable(finished.provider_reason)
    if finished.reason == "content_filter":
        return Ending(Status.BLOCKED, finished.reason, provider_reason, block_in_words(finished))
    return Ending(Status.COMPLETE, finished.reason, provider_reason)
