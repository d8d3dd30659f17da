"""Has a model sum up text that may be longer than its window."""

from dataclasses import dataclass
from itertools import islice

from conversations.context.summaries import CUT_SHORT, portions, summary_messages
from conversations.core.errors import FailureKind, ProviderError
from conversations.core.tokens import text_tokens
from conversations.generation.asking import ask
from conversations.models import Turn
from conversations.queries.catalogue import Target

_MOST_CALLS = 20
_INSTRUCTION_TOKENS = 80
_SMALLEST_PORTION_TOKENS = 200


@dataclass(frozen=True)
class Summariser:
    target: Target
    budget: int
    """How many tokens one call may be sent."""
    allowance: int
    """How many the summary may have."""
    instruction: str
    purpose: str
    user_id: int
    turn: Turn
    """The ledger enters the calls against it."""

    def can_read(self, text: str) -> bool:
        return len(self._pieces(text)) <= _MOST_CALLS

    async def sum_up(self, text: str, so_far: str = "") -> str:
        """One that lost its end says so itself, since it is read long after any notice."""
        if not self.can_read(text):
            raise ProviderError(FailureKind.CONTEXT_TOO_LONG, f"That would take over {_MOST_CALLS} calls.")
        so_far, is_cut_short = so_far.removesuffix(CUT_SHORT), False
        for piece in self._pieces(text):
            messages = summary_messages(self.instruction, so_far, piece, self.allowance)
            answer = await ask(
                self.target, messages, self.purpose, self.user_id, self.turn, shortest_answer=self.allowance
            )
            if not (written := answer.text.strip()):
                raise ProviderError(FailureKind.BAD_RESPONSE, "The model wrote no summary.")
            # A model that runs on must not push the request past its budget.
            so_far = next(portions(written, self.allowance))
            is_cut_short |= answer.is_cut_short or so_far != written
        if is_cut_short:
            return next(portions(so_far, max(1, self.allowance - text_tokens(CUT_SHORT)))) + CUT_SHORT
        return so_far

    def _pieces(self, text: str) -> list[str]:
        room = max(self.budget - self.allowance - _INSTRUCTION_TOKENS, _SMALLEST_PORTION_TOKENS)
        return list(islice(portions(text, room), _MOST_CALLS + 1))
