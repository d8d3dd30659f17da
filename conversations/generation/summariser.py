"""Has a model sum up text that may be longer than its window."""

from collections import deque
from dataclasses import dataclass
from itertools import islice

from conversations.context.budget import budget_for
from conversations.context.summaries import CUT_SHORT, portions, summary_messages
from conversations.core.errors import FailureKind, ProviderError
from conversations.core.options import Options
from conversations.core.tokens import text_tokens
from conversations.generation.asking import Answer, ask
from conversations.models import Turn
from conversations.queries.catalogue import Target

_MOST_CALLS = 20
_INSTRUCTION_TOKENS = 80
_SMALLEST_PORTION_TOKENS = 200
# A model whose window is not known may have a small one, so it gets the larger pieces only if it must.
_ASSUMED_BUDGETS = (4000, 8000, 16_000, 32_000)


@dataclass(frozen=True)
class Summariser:
    target: Target
    allowance: int
    """How many the summary may have."""
    instruction: str
    purpose: str
    user_id: int
    turn: Turn
    """The ledger enters the calls against it."""
    assumed_budget: int = 0
    """What a model with no known window is taken to have room for, at least."""

    def can_read(self, text: str) -> bool:
        return len(self._pieces(text)) <= _MOST_CALLS

    def readable_end_of(self, text: str) -> str:
        return "".join(deque(portions(text, self._rooms[-1]), maxlen=_MOST_CALLS))

    async def sum_up(self, text: str, so_far: str = "") -> str:
        """One that lost its end says so itself, since it is read long after any notice."""
        if not self.can_read(text):
            raise ProviderError(FailureKind.CONTEXT_TOO_LONG, f"That would take over {_MOST_CALLS} calls.")
        so_far, is_cut_short = so_far.removesuffix(CUT_SHORT), False
        pieces = deque(self._pieces(text))
        while pieces:
            try:
                answer = await self._ask(so_far, pieces[0])
            except ProviderError as error:
                room = text_tokens(pieces[0]) // 2
                if error.kind != FailureKind.CONTEXT_TOO_LONG or room < _SMALLEST_PORTION_TOKENS // 2:
                    raise
                pieces = deque(portions("".join(pieces), room))
                if len(pieces) > _MOST_CALLS:
                    raise
                continue
            pieces.popleft()
            if not (written := answer.text.strip()):
                raise ProviderError(FailureKind.BAD_RESPONSE, "The model wrote no summary.")
            # A model that runs on must not push the request past its budget.
            so_far = next(portions(written, self.allowance))
            is_cut_short |= answer.is_cut_short or so_far != written
        if is_cut_short:
            return next(portions(so_far, max(1, self.allowance - text_tokens(CUT_SHORT)))) + CUT_SHORT
        return so_far

    async def _ask(self, so_far: str, piece: str) -> Answer:
        messages = summary_messages(self.instruction, so_far, piece, self.allowance)
        return await ask(
            self.target, messages, self.purpose, self.user_id, self.turn, shortest_answer=self.allowance
        )

    @property
    def _rooms(self) -> list[int]:
        """How many tokens of the text one call may be sent, from the safest to the most."""
        known = budget_for(self.target.capabilities, Options())
        budgets = [known] if known else [max(each, self.assumed_budget) for each in _ASSUMED_BUDGETS]
        return [
            max(each - self.allowance - _INSTRUCTION_TOKENS, _SMALLEST_PORTION_TOKENS) for each in budgets
        ]

    def _pieces(self, text: str) -> list[str]:
        for room in self._rooms:
            if len(pieces := list(islice(portions(text, room), _MOST_CALLS + 1))) <= _MOST_CALLS:
                break
        return pieces
