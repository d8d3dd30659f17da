import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from conversations.outside import environments, pool
from conversations.outside.pool import WorkerFailed, run_in_pool, submit_to_pool
from conversations.search.terms import fold
from tests.support.environment import PROJECT_DIR, isolated_environment

SECRETS = ["OPENAI_API_KEY", "AWS_SECRET_ACCESS_KEY", "COPPICE_OIDC_CLIENT_SECRET", "COPPICE_METRICS_TOKEN"]
SECRETS += ["COPPICE_SECRET_KEY", "DATABASE_URL", "PGPASSWORD", "HF_TOKEN", "HTTPS_PROXY"]


@pytest.fixture
def secrets(monkeypatch):
    for name in SECRETS:
        monkeypatch.setenv(name, "a-secret")


def secrets_in(environment):
    return {name for name, value in environment.items() if value == "a-secret"}


def test_each_child_gets_only_the_secrets_that_it_needs(secrets):
    assert secrets_in(environments.for_computing()) == set()
    assert secrets_in(environments.for_builtin_model()) == {"HF_TOKEN", "HTTPS_PROXY"}
    assert secrets_in(environments.for_migrating("sqlite:////a")) == {"COPPICE_SECRET_KEY"}
    assert secrets_in(environments.for_importing()) == {"COPPICE_SECRET_KEY", "DATABASE_URL", "PGPASSWORD"}


def test_a_worker_gets_no_secret_and_shutting_down_ends_no_other_child(secrets):
    pool.shut_down()
    bystander = multiprocessing.get_context("spawn").Process(target=time.sleep, args=[600])
    bystander.start()
    try:
        worker = psutil.Process(run_in_pool(os.getpid, seconds=60))
        assert secrets_in(worker.environ()) == set()
        busy = submit_to_pool(time.sleep, 600, seconds=600)
        pool.shut_down()
        with pytest.raises(WorkerFailed, match="shut down"):
            busy.result()
        worker.wait(30)
        assert bystander.is_alive()
    finally:
        bystander.kill()
        bystander.join()


def test_a_thread_gets_a_functions_result_or_its_error():
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(run_in_pool, fold, "Café", seconds=60).result() == "cafe"
    with pytest.raises(ValueError, match="invalid literal"):
        run_in_pool(int, "oak", seconds=60)


def test_work_that_overruns_is_killed_and_other_work_goes_on(tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    other = submit_to_pool(gate.read_text, seconds=60)
    with gate.open("w") as opened:
        worker = psutil.Process(run_in_pool(os.getpid, seconds=60))
        with pytest.raises(WorkerFailed, match=r"more than 0\.2 seconds"):
            run_in_pool(time.sleep, 600, seconds=0.2)
        assert not worker.is_running()
        opened.write("whole")
    assert other.result() == "whole"


def test_a_worker_that_dies_is_replaced():
    os.kill(run_in_pool(os.getpid, seconds=60), signal.SIGKILL)
    assert run_in_pool(abs, -1, seconds=60) == 1
    with pytest.raises(WorkerFailed, match="died"):
        run_in_pool(os._exit, 1, seconds=60)


@pytest.mark.parametrize(
    "ending",
    [
        "submit_to_pool(time.sleep, 90, seconds=90); run_in_pool(abs, 0, seconds=60)",
        "os.kill(os.getpid(), 9)",
    ],
    ids=["exit", "killed"],
)
def test_a_command_can_use_the_pool_and_leaves_no_worker_behind(ending):
    code = (
        f"import os, time\nfrom {pool.__name__} import *\nprint(run_in_pool(abs, -3, seconds=60))\n{ending}"
    )
    # The workers share its error output, so this returns only when they have gone too.
    ran = subprocess.run([sys.executable, "-uc", code], cwd=PROJECT_DIR, capture_output=True, timeout=30)
    # asyncio says this when its kill reaps a worker before its watcher does.
    errors = [line for line in ran.stderr.splitlines() if not line.startswith(b"Unknown child process pid")]
    assert (ran.stdout, errors) == (b"3\n", [])


def test_a_child_gets_the_settings_in_the_env_file_but_not_its_keys(tmp_path):
    (tmp_path / "env").write_text("COPPICE_MAX_TURNS=7\nOPENAI_API_KEY=a-secret\n")
    (tmp_path / "show.py").write_text(
        "from chatsite.settings import *\nprint(MAX_TURNS, ENVIRONMENT_CONNECTIONS['openai']['api_key'])"
    )
    code = (
        "import chatsite.settings\nfrom conversations.outside import children, environments\n"
        "print(children.run_module(['show'], environments.for_importing()).decode())"
    )
    environment = isolated_environment(tmp_path / "data")
    environment |= {"COPPICE_ENV_FILE": str(tmp_path / "env"), "PYTHONPATH": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=PROJECT_DIR, env=environment)
    assert printed.split() == [b"7", b"withheld"]
