"""What cannot be undone says first what it will take, and goes ahead only on agreement to just that."""

from collections.abc import Sequence

from conversations.core.errors import Conflict


class NotAgreed(Conflict):
    def __init__(self, losses: Sequence[str]) -> None:
        super().__init__(f"This would delete {'; '.join(losses)}.")
        self.losses = losses


def check_agreed(losses: Sequence[str], agreed: Sequence[str]) -> None:
    """Work the losses out under the lock: the page that asked may be older than some of them."""
    if set(losses) - set(agreed):
        raise NotAgreed(losses)
