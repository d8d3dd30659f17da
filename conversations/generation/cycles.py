"""A reply's loop: model, tool calls, results, model."""

from django.conf import settings

from conversations.actions.replies import budgets, reply_limits, running
from conversations.actions.replies.running import Ending
from conversations.context.budget import budget_for
from conversations.core.errors import FailureKind, ProviderError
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
from conversations.queries.catalogue import Catalogue, Target
from conversations.queries.requests import Rebuilt, record_of, request_after

_PAST_BUDGET = "Tool results took this reply past the context budget"


class Cycles:
    """Starts from whatever the reply has stored, so it also resumes one that waited for approval."""

    def __init__(self, reply: Turn, output: Output) -> None:
        self.reply, self.output = reply, output
        self.notices: list[str] = list(reply.notices)
        self.unrecorded: ModelCall | None = None
        """The latest call, until the ledger has it."""
        self._count = len(reply.stored_cycles)

    async def run(self) -> Ending:
        start = await in_database(self._start)
        if start is None:
            return running.STOPPED
        target, record, first_request = start
        if record.summary_budget:
            self.output.add(Preparing("Summarising earlier turns…"))
            self.notices += await provide_summary(self.reply, record, target, record.summary_budget)
            self.output.add(Preparing(f"Waiting for {target.name}…"))
        while True:
            if open_calls(self.output.parts):
                await run_open_calls(self.reply, self.output)
                if open_calls(self.output.parts):
                    return Ending(Status.WAITING)
            finished = await self._call_model(target, record, first_request)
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
        return Catalogue(owner).target(self.reply.model)

    async def _call_model(self, target: Target, record: RequestRecord, rebuilt: Rebuilt | None) -> Finished:
        rebuilt = rebuilt or await in_database(request_after, self.reply, self.output.parts)
        self.notices += (notice for notice in rebuilt.notices if notice not in self.notices)
        if self.output.parts:
            self._check_budget(record, request_tokens(rebuilt.request))
        earlier_calls = len(split_into_cycles(self.output.parts))
        grant = await in_database(reply_limits.grant_call, self.reply, target, rebuilt, earlier_calls)

        async def record_limit(limit: int) -> None:
            await in_database(reply_limits.record_limit, self.reply.id, earlier_calls, limit)

        self._count += 1
        self.unrecorded = call = ModelCall(target, rebuilt.request, self.output, grant, record_limit)
        finished = await call.complete()
        self.notices += filter(None, [call.cut_by_budget])
        return finished

    def _check_budget(self, record: RequestRecord, tokens: int) -> None:
        """Nothing is cut in mid-reply: one record describes every cycle, and signatures need their prefix."""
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
