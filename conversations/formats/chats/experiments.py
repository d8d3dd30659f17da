"""Checks an exported experiment against its chat's turns. A damaged one is left out."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from pydantic import ValidationError

from conversations.core.errors import Invalid
from conversations.core.vocabulary import Role
from conversations.formats.chats.ancestry import Ancestry
from conversations.formats.chats.chat import Chat, ChatExperiment, ChatTurn, ChatVariant
from conversations.formats.chats.mending import cause_of
from conversations.formats.chats.values import as_dict, as_text


def read_experiments(listed: object, chat: Chat) -> Iterator[ChatExperiment]:
    """Those that cannot be used are named in the chat's findings."""
    if not isinstance(listed, list):
        chat.findings.left_out.append("Its experiments were left out: they are not a list.")
        return
    turns = {turn.id: turn for turn in chat.turns} if listed else {}
    ancestry = Ancestry({turn.id: turn.parent for turn in turns.values()})
    taken: set[tuple[str, str]] = set()
    for number, value in enumerate(listed, 1):
        try:
            experiment = ChatExperiment.model_validate(value)
            _check(experiment, turns, ancestry)
            taken |= _claims_of(experiment, taken)
        except (ValidationError, Invalid) as error:
            cause = cause_of(error) if isinstance(error, ValidationError) else str(error)
            chat.findings.left_out.append(left_out(as_text(as_dict(value).get("name")), number, cause))
        else:
            yield experiment


def left_out(name: str, number: int, cause: str) -> str:
    called = f"“{name[:80]}”" if name else number
    return f"Its experiment {called} was left out, and its new replies came in as plain branches. {cause}"


def _check(experiment: ChatExperiment, turns: Mapping[str, ChatTurn], ancestry: Ancestry) -> None:
    if experiment.base is not None and experiment.base not in turns:
        raise Invalid("The turn that its columns hang from is missing.")
    for number, row in enumerate(experiment.rows, 1):
        is_a_reply = any(turns[key].role == Role.ASSISTANT for key in row.turns[-1:] if key in turns)
        if not (row.turns or row.text.strip()) or is_a_reply:
            raise Invalid(f"Its row {number} must have a prompt's turns or a text.")
    for variant in experiment.variants:
        if len(variant.cells) > len(experiment.rows) or not _is_a_column(
            variant, experiment, turns, ancestry
        ):
            raise Invalid(f"The cells of “{variant.name}” are not prompts and replies on one branch.")
    picked = [row for each in experiment.variants for row, cell in enumerate(each.cells) if cell.is_picked]
    if len(set(picked)) < len(picked):
        raise Invalid("One of its rows has two picks.")


def _is_a_column(
    variant: ChatVariant, experiment: ChatExperiment, turns: Mapping[str, ChatTurn], ancestry: Ancestry
) -> bool:
    above = experiment.base
    for row, cell in enumerate(variant.cells):
        run = [*cell.turns, cell.reply]
        if not all(key in turns for key in run) or turns[cell.reply].role != Role.ASSISTANT:
            return False
        if any(turns[child].parent != parent for parent, child in pairwise(run)):
            return False
        # The pieces of a continued reply stand between two cells.
        if ancestry.count_apart(above, run[0]) if row and above else turns[run[0]].parent != above:
            return False
        above = cell.reply
    return True


def _claims_of(experiment: ChatExperiment, taken: set[tuple[str, str]]) -> set[tuple[str, str]]:
    claims = [
        ("experiment", experiment.id),
        *(("variant", variant.id) for variant in experiment.variants),
        *(("reply", cell.reply) for variant in experiment.variants for cell in variant.cells),
    ]
    if len(set(claims) - taken) < len(claims):
        raise Invalid("Its id, a variant's id or a cell's reply is repeated.")
    return set(claims)
