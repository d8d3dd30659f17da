"""The replies that users compared: each one rated good with each rated bad beside it, and their prompt."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any
from uuid import UUID

from conversations.core.errors import Conflict, NotFound
from conversations.core.reply import Whole
from conversations.core.requests import Message
from conversations.core.text import counted
from conversations.core.vocabulary import Rating
from conversations.models import Conversation, Turn
from conversations.queries.paths import path_to
from conversations.queries.replies import whole_around
from conversations.queries.requests import request_of

Reply = Whole[Turn]


class Pairs:
    """`sources` and `left_out` fill as it is read."""

    def __init__(self, conversations: Sequence[Conversation]) -> None:
        self._conversations = conversations
        self.sources: set[Conversation] = set()
        self.left_out: Counter[str] = Counter()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for conversation in self._conversations:
            for good, bad in _rated_siblings(conversation):
                sent = {reply.first.id: _prompt_of(reply) for reply in (*good, *bad)}
                for chosen, rejected in product(good, bad):
                    prompts = [prompt for each in (chosen, rejected) if (prompt := sent[each.first.id])]
                    if reason := _obstacle(chosen, rejected, prompts):
                        self.left_out[reason] += 1
                    else:
                        self.sources.add(conversation)
                        yield _pair(prompts[0], chosen, rejected)

    @property
    def why_left_out(self) -> str:
        reasons = "; ".join(f"{counted(count, 'pair')} {why}" for why, count in self.left_out.items())
        return reasons and f"Left out: {reasons}."


def _rated_siblings(conversation: Conversation) -> Iterator[tuple[list[Reply], list[Reply]]]:
    """Where several pieces of a reply are rated, the last counts."""
    by_parent: dict[UUID | None, dict[UUID, tuple[Reply, str]]] = defaultdict(dict)
    for piece in conversation.turns.present().exclude(rating="").order_by("sequence"):
        reply = whole_around(piece)
        by_parent[reply.first.parent_id][reply.last.id] = reply, piece.rating
    for rated in by_parent.values():
        good, bad = ([reply for reply, given in rated.values() if given == rating] for rating in Rating)
        if good and bad:
            yield good, bad


def _obstacle(chosen: Reply, rejected: Reply, prompts: list[list[Message]]) -> str:
    is_redacted = any(piece.redaction for piece in (*chosen.pieces, *rejected.pieces))
    if is_redacted or path_to(chosen.first.parent_id).exclude(redaction="").exists():
        return "with redacted text"
    if not all(reply.text and reply.last.is_finished for reply in (chosen, rejected)):
        return "with an empty or unfinished reply"
    if not prompts:
        return "with no record of what was sent"
    return "whose replies were sent different prompts" if prompts[0] != prompts[-1] else ""


def _prompt_of(reply: Reply) -> list[Message] | None:
    """None for a reply that was written or imported."""
    try:
        rebuilt = request_of(reply.first, cycle=1)
    except (NotFound, Conflict):
        return None
    return None if rebuilt.awaits_summary else list(map(_portable, rebuilt.request.messages))


def _portable(message: Message) -> Message:
    """Without what only one provider is given, such as cache marks and signed reasoning."""
    plain: Message = {key: message[key] for key in ("role", "content", "tool_call_id") if key in message}
    if isinstance(blocks := message.get("content"), list):
        plain["content"] = [{"type": block["type"], block["type"]: block[block["type"]]} for block in blocks]
        if all(block["type"] == "text" for block in blocks):
            plain["content"] = "\n\n".join(block["text"] for block in blocks)
    if calls := message.get("tool_calls"):
        plain["tool_calls"] = [{key: call[key] for key in ("id", "type", "function")} for call in calls]
    return plain


def _pair(prompt: list[Message], chosen: Reply, rejected: Reply) -> dict[str, Any]:
    return {
        "prompt": prompt,
        "chosen": [{"role": "assistant", "content": chosen.text}],
        "rejected": [{"role": "assistant", "content": rejected.text}],
        "conversation": chosen.first.conversation_id,
        "chosen_by": _author_of(chosen),
        "rejected_by": _author_of(rejected),
    }


def _author_of(reply: Reply) -> str:
    authors = ("the user" if piece.written_by_user else piece.model for piece in reply.pieces)
    return ", ".join(dict.fromkeys(authors))
