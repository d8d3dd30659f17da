import resource
import sys

import psutil
import pytest

from tests.commands.test_serve import assert_one_line
from tests.support.environment import PROJECT_DIR, isolated_environment
from tests.support.server import MANAGE, manage


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows another process's limits")
def test_the_server_raises_its_soft_limit_on_open_files(new_server):
    server = new_server(program=["sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh", *MANAGE])
    soft, hard = psutil.Process(server.process.pid).rlimit(resource.RLIMIT_NOFILE)
    assert soft == min(hard, 1024 * 1024) > 256


def test_starting_on_windows_gives_a_sentence(tmp_path):
    script = """
import sys
from chatsite.command import main
sys.platform, sys.modules["fcntl"], sys.modules["resource"] = "win32", None, None
main()"""
    environment = isolated_environment(tmp_path / "data") | {"PYTHONPATH": str(PROJECT_DIR)}
    ran = manage(environment, "serve", "--port", "0", program=[sys.executable, "-c", script])
    assert_one_line(ran, "On Windows, run it in WSL")
