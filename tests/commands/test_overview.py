import re

from django.core.management import get_commands

from tests.support import docs
from tests.support.environment import isolated_environment
from tests.support.server import manage


def test_the_overview_and_the_manual_list_every_command(tmp_path):
    overview = manage(isolated_environment(tmp_path / "data")).stdout
    own = {name for name, app in get_commands().items() if app == "conversations"} - {"run_import"}
    assert set(re.findall(r"^  (\w+)", overview, re.MULTILINE)) == own | {"changepassword"}
    assert [name for name in own if f"| `{name} " not in docs.page("self-hosting.md")] == []
    assert not (tmp_path / "data").exists()
