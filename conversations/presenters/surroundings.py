"""What stands around the thread, on a fresh page and in live frames alike."""

from typing import Any

from conversations.core.experiments import Progress
from conversations.models import Conversation, Turn
from conversations.presenters.policy import site_policy
from conversations.queries.branches import labels_of
from conversations.queries.experiment_ties import listed_in, ties_of
from conversations.queries.replays import broken_off_at, unfinished_replays


def surroundings(conversation: Conversation, end: Turn | None, *, is_fork: bool = False) -> dict[str, Any]:
    labels, replays = labels_of(conversation), list(unfinished_replays(conversation.id))
    experiments = listed_in(conversation)
    return {
        "conversation": conversation,
        "end": end,
        "is_fork": is_fork,
        "branch_name": labels.names.get(end.id, "") if end else "",
        "main_line": labels.main_line,
        "replays": replays,
        "replays_here": broken_off_at(replays, end),
        "experiments": experiments,
        "running_experiment": next((each for each in experiments if each.status == Progress.RUNNING), None),
        "experiment_ties": ties_of(end, experiments) if end else [],
        "temporary": conversation.is_temporary,
        # A live frame has no request, and so no context processors.
        **site_policy(),
    }
