"""What the tests that send bad input share."""

import os
import re

from conversations.models import Turn
from tests.review.callers import wait_until_idle

# How many times longer than usual to go on. Above 1, every hostile value goes into every field.
ROUNDS = int(os.environ.get("TEST_FUZZ_ROUNDS", 1))
SEED = int(os.environ.get("TEST_FUZZ_SEED", 0))


def faults_since(server, length):
    """A fault in a reply, or in a stream, shows only in the log."""
    entries = re.split(r"^(?=\d{4}-\d\d-\d\dT)", server.output[length:], flags=re.MULTILINE)
    # Django logs some of its 400s with a traceback.
    return "".join(each for each in entries if "Traceback" in each and " django.security." not in each)


def settle(user):
    wait_until_idle([user])
    assert not Turn.objects.filter(conversation__owner=user, error_kind="internal").exists()
