"""Times the reviewers' pages on a large site, in this process. Run it as `python -m benchmarks.review`."""

import argparse
import random
import statistics
from functools import partial
from typing import Any

from benchmarks.coppice_site import throwaway_site
from benchmarks.history import TURNS_PER_CONVERSATION, add_history
from benchmarks.prose import Language
from benchmarks.search import seconds

REPEATS = 3
PEOPLE, WORDS = 100, 12
LIST = "/admin/conversations/conversation/"


def fill(size: int, language: Language) -> Any:
    """Returns the last conversation."""
    from django.db import transaction

    from conversations.models import Conversation
    from tests.support.people import new_user

    chance, people = random.Random(1), [new_user() for _ in range(PEOPLE)]
    add_history(size, lambda number: people[number % PEOPLE], language, (WORDS, WORDS))
    with transaction.atomic():
        for number, conversation in enumerate(Conversation.objects.order_by("created_at")):
            _mark(conversation, number, chance)
    return conversation


def _mark(conversation: Any, number: int, chance: random.Random) -> None:
    """One reply in 100 is rated, one in 100 has failed, and one conversation in 20 is reported."""
    replies = conversation.turns.filter(role="assistant")
    replies.update(model=f"openai/model-{number % 5}")
    for mark in ({"rating": "bad"}, {"status": "failed"}):
        depths = [depth for depth in range(TURNS_PER_CONVERSATION) if chance.random() < 0.01]
        replies.filter(depth__in=depths).update(**mark)
    if number % 20 == 0:
        conversation.flags.create(turn=replies.latest("depth"), source="report", reason="A reason")


def run(size: int) -> None:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from tests.support.people import client_for, new_user

    language = Language()
    last, client = fill(size, language), client_for(new_user(admin=True))
    pages = {
        "The list": LIST,
        "By user and date": f"{LIST}?user={last.owner}&since=2020-01-01",
        "By model": f"{LIST}?model=openai/model-1",
        "By rating, failure and flag": f"{LIST}?rating=bad&reply=failed&flag=open",
        "A rare word": f"{LIST}?q={language.words[5000]}",
        "The 100th commonest word": f"{LIST}?q={language.words[99]}",
        "The 25th commonest word": f"{LIST}?q={language.words[24]}",
        "The commonest word": f"{LIST}?q={language.words[0]}",
        "The queue": "/admin/conversations/flag/",
        "A conversation": f"{LIST}{last.id}/{last.turns.latest('depth').id}/",
    }
    print("| Page | Milliseconds | Queries |\n|---|---|---|")
    for name, path in pages.items():
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path).status_code == 200
        count = len(queries)
        median = statistics.median(seconds(partial(client.get, path)) for _ in range(REPEATS))
        print(f"| {name} | {median * 1000:.0f} | {count} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=1_000_000)
    with throwaway_site():
        run(parser.parse_args().turns)


if __name__ == "__main__":
    main()
