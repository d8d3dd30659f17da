from types import SimpleNamespace

import pytest

from tests.support.pages import PlainTab
from tests.support.trees import assert_sound


@pytest.fixture
def tab(server, user):
    return PlainTab(server, user)


@pytest.fixture
def main(api):
    """Two exchanges, named and marked as the main line."""
    conversation, turns = api.chat("One", "Two")
    api.ok("PUT", f"/turns/{turns[-1]['id']}/name", name="plan")
    api.ok("PUT", f"/conversations/{conversation}/main-line", turn=turns[-1]["id"])
    yield SimpleNamespace(id=conversation, turns=turns, end=turns[-1], url=f"/c/{conversation}/")
    assert_sound(conversation)
