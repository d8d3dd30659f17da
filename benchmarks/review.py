"""Times the reviewers' pages on a large site, in this process. Run it as `python -m benchmarks.review`."""

import argparse
import random
import statistics
from functools import partial
from typing import Any

from benchmarks.coppice_site import throwaway_site
from benchmarks.prose import Language
from benchmarks.search import seconds

REPEATS = 3
TURNS_PER_CONVERSATION, PEOPLE, DISTINCT_TEXTS = 100, 100, 20_000
LIST = "/admin/conversations/conversation/"


def fill(size: int, language: Language) -> Any:
    """Turns have 12 words. Of the replies, one in 100 is rated and one in 100 has failed."""
    from django.db import transaction

    from conversations.models import Conversation, Flag, Turn
    from conversations.models.bulk import insert_all
    from conversations.search.index import index_turns
    from tests.support.people import new_user

    chance, people = random.Random(1), [new_user() for _ in range(PEOPLE)]
    texts = [[{"type": "text", "text": language.text(12)}] for _ in range(DISTINCT_TEXTS)]
    for number in range(size // TURNS_PER_CONVERSATION):
        with transaction.atomic():
            conversation = Conversation.objects.create(owner=people[number % PEOPLE], title=language.text(5))
            turns: list[Turn] = []
            for depth in range(TURNS_PER_CONVERSATION):
                turn = Turn(conversation=conversation, role="user", status="complete", revision=1)
                turn.parent_id, turn.depth, turn.sequence = turns[-1].id if turns else None, depth, depth + 1
                turn.stored_parts = chance.choice(texts)
                if depth % 2:
                    turn.role, turn.model = "assistant", f"openai/model-{number % 5}"
                    turn.rating = "bad" if chance.random() < 0.01 else ""
                    turn.status = "failed" if chance.random() < 0.01 else "complete"
                turns.append(turn)
            insert_all(turns)
            index_turns(turns)
            if number % 20 == 0:
                Flag.objects.create(conversation=conversation, turn=turn, source="report", reason="A reason")
    return conversation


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
