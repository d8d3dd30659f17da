import os
import subprocess

import pytest

from conversations.models import User
from tests.support.server import MANAGE


def run_with_closed(descriptor, *arguments):
    return subprocess.run(
        [*MANAGE, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: os.close(descriptor),
    )


@pytest.mark.parametrize("descriptor", [0, 1])
def test_the_chat_says_that_it_needs_its_input_and_output(user, descriptor):
    ran = run_with_closed(descriptor, "chat", "--user", user.username)
    [line] = ran.stderr.splitlines()
    assert (ran.returncode, "is closed" in line) == (1, True)


def test_createuser_takes_closed_input_for_empty_input(user):
    name = f"{user.username}-twin"
    refused = run_with_closed(0, "createuser", name, "--password-stdin")
    assert (refused.returncode, refused.stderr) == (1, "CommandError: The password is empty.\n")
    assert run_with_closed(0, "createuser", name).returncode == 0
    assert not User.objects.get(username=name).has_usable_password()
