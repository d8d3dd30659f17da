"""Branches side by side, and what may explain why two replies differ."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from conversations.context.budget import Selection
from conversations.core.errors import Invalid
from conversations.core.reply import Whole
from conversations.core.tree import shared_length
from conversations.core.usage import Usage, total_usage
from conversations.core.vocabulary import KEPT, Role
from conversations.models import Conversation, RequestRecord, Turn
from conversations.queries import access
from conversations.queries.paths import Step, ids_to, path_to, steps_to

MOST_COLUMNS = 16
_MOST_PROMPTS = 200


@dataclass(frozen=True)
class Branch:
    end: Turn
    path: list[Step]
    first_own_depth: int
    """Where it parts from the last of the branches before it. The first parts where they all do."""


@dataclass(frozen=True)
class Comparison:
    shared_length: int
    branches: list[Branch]

    @property
    def last_shared_id(self) -> UUID | None:
        return self.branches[0].path[self.shared_length - 1].id if self.shared_length else None


@dataclass(frozen=True)
class Circumstances:
    """How a reply came about. A turn that no model was asked for has only the defaults."""

    is_known: bool
    """False where a model wrote it and its request is not here, as after an import."""
    model: str
    settings: dict[str, Any]
    system_prompt: str
    tools: list[str]
    facts: list[str]
    summary: str
    turns_sent: list[UUID]
    usage: Usage
    first_token_seconds: float | None
    seconds: float | None


def ends_below(
    conversation: Conversation, turn_ids: Sequence[UUID], find: Callable[[Turn], Turn]
) -> list[Turn]:
    """Each turn stands for a branch, whose end `find` gives."""
    check_column_count(len(turn_ids))
    return list(dict.fromkeys(map(find, access.turns_in(conversation, turn_ids))))


def check_column_count(count: int) -> None:
    if count > MOST_COLUMNS:
        raise Invalid(f"Choose at most {MOST_COLUMNS} branches.")


def compare(ends: Sequence[Turn]) -> Comparison:
    if len(ends) < 2:
        raise Invalid("Choose turns on at least two different branches.")
    paths = [steps_to(end.id) for end in ends]
    ids = [[step.id for step in path] for path in paths]
    shared = shared_length(ids)
    return Comparison(
        shared,
        [
            Branch(
                end, path, max((shared_length([ids[index], other]) for other in ids[:index]), default=shared)
            )
            for index, (end, path) in enumerate(zip(ends, paths, strict=True))
        ],
    )


def prompts_that_differ(before: Turn, after: Turn) -> tuple[str, str]:
    """What a person said above each turn since their paths parted, less what was said above both."""
    shared = shared_length([ids_to(before.parent_id), ids_to(after.parent_id)])
    first, second = (_prompts_above(turn, shared) for turn in (before, after))
    return (
        "\n\n".join(prompt for prompt in first if prompt not in second),
        "\n\n".join(prompt for prompt in second if prompt not in first),
    )


def _prompts_above(turn: Turn, first_depth: int) -> list[str]:
    prompts = path_to(turn.parent_id).filter(depth__gte=first_depth).exclude(role=Role.ASSISTANT)
    return [
        "\n".join([*(f"[{file.name}]" for file in prompt.files), prompt.text])
        for prompt in prompts[:_MOST_PROMPTS]
    ]


def circumstances_of(reply: Whole[Turn]) -> Circumstances:
    """The request is the one that began it, and the figures are those of all its pieces."""
    turn, asked = reply.first, list(map(_as_asked, reply.pieces))
    cycles = [cycle for piece in asked for cycle in piece.cycles]
    record = RequestRecord.objects.filter(reply=asked[0]).first()
    selection = Selection.model_validate(record.selection) if record else Selection()
    above = ids_to(asked[0].parent_id) if record else []
    seconds = [cycle.seconds for cycle in cycles if cycle.seconds is not None]
    return Circumstances(
        is_known=bool(record) or turn.written_by_user,
        model="" if turn.written_by_user else turn.model,
        settings=record.settings.values if record else {},
        system_prompt=record.system_prompt.whole if record and record.system_prompt else "",
        tools=sorted(map(str, record.tools.all())) if record else [],
        facts=[fact.text for fact in record.facts.all()] if record else [],
        summary=record.summary.text if record and record.summary else "",
        turns_sent=[turn_id for depth, turn_id in enumerate(above) if selection.includes(depth)],
        usage=total_usage([cycle.usage for cycle in cycles]),
        first_token_seconds=cycles[0].first_token_seconds if cycles else None,
        seconds=sum(seconds) if seconds else None,
    )


def _as_asked(piece: Turn) -> Turn:
    """The call of a kept or carried copy was made for its original, which may itself be a copy."""
    while (piece.is_carried or piece.finish_reason in KEPT) and piece.copied_from_id:
        earlier = piece.conversation.turns.filter(pk=piece.copied_from_id, sequence__lt=piece.sequence)
        if (original := earlier.first()) is None:
            break
        piece = original
    return piece
