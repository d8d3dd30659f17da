import re
import subprocess
import sys
import tomllib
from contextlib import suppress
from importlib.metadata import EntryPoint
from uuid import UUID

import pytest

from chatsite.command import main
from tests.commands.terminal import replies_of
from tests.fake_provider import Reply
from tests.support import docs
from tests.support.environment import PROJECT_DIR, isolated_environment
from tests.support.replies import continued
from tests.support.server import MANAGE, manage


def test_it_remembers_in_the_tree_that_the_server_shows(piped, api, fake):
    conversation, _ = api.chat("One", system_prompt="Be brief.")
    ran = piped(["Two", "", "Three", " Quit ", ""], "--conversation", conversation)
    assert (ran.returncode, ran.stdout) == (0, "Answer to: Two\nAnswer to: Three\n")
    assert f"--conversation {conversation}" in ran.stderr
    stored = [(turn["role"], turn["text"]) for turn in api.turns(conversation)]
    assert fake.requests[-1].messages == [("system", "Be brief."), *stored[:5]]


def test_retry_asks_again_for_the_whole_of_a_continued_reply(piped, api, fake):
    conversation, *_ = continued(api, fake)
    assert piped(["/retry"], "--conversation", conversation).returncode == 0
    assert fake.requests[-1].messages == [("user", "Write it")]


def test_forking_changing_model_retrying_and_starting_anew(piped, user, fake):
    lines = ["One", "Two", "/fork 2", "/model anthropic/model-b", "Three", "/retry", "/fork 0", "//tree"]
    ran = piped([*lines, "/tree", "/model", "/new", "/etc/hosts is what?"])
    asked = [[text for role, text in request.messages if role == "user"] for request in fake.requests]
    assert asked[1:] == [["One", "Two"], *[["One", "Three"]] * 2, ["/tree"], ["/etc/hosts is what?"]]
    assert [request.dialect for request in fake.requests] == ["openai"] * 2 + ["anthropic"] * 4
    assert (ran.returncode, user.conversations.count()) == (0, 2)
    assert "\n  gemini/model-a\n" in ran.stdout
    assert "\n> anthropic/model-b\n" in ran.stdout
    assert ran.stdout.splitlines()[5:14] == [
        "  1  + you: One",
        "  2    openai/model-a: Answer to: One",
        "  3    + you: Two",
        "  4      openai/model-a: Answer to: Two",
        "  5    + you: Three",
        "  6      + anthropic/model-b: Answer to: Three",
        "  7      + anthropic/model-b: Answer to: Three",
        "* 8  + you: /tree",
        "> 9    anthropic/model-b: Answer to: /tree",
    ]


def test_mistakes_and_failures_are_named_and_the_chat_goes_on(piped, fake):
    fake.script(Reply(status=401))
    ran = piped(
        ["/tree", "/retry", "/frok", "/model nowhere/a", "a\0b", "One", "/fork 99", "/fork x", "/retry"]
    )
    for cause in (
        "no conversation yet",
        "no reply",
        "/help",
        "nowhere",
        "NUL",
        "failed",
        "turn 99",
        "turn x",
    ):
        assert cause in ran.stderr
    assert (ran.returncode, ran.stdout) == (1, "Answer to: One\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--user", "nobody"], "no user named nobody"),
        (["--model", "nowhere/a"], "no connection named"),
        (["--conversation", str(UUID(int=1))], "no such conversation"),
        (["--max-turns", "0"], "at least 1"),
    ],
)
def test_a_bad_flag_ends_it_with_one_line(piped, fake, arguments, cause):
    ran = piped(["One"], *arguments)
    assert (ran.returncode, ran.stderr.count("\n"), fake.requests) == (1, 1, [])
    assert cause in ran.stderr


def test_a_strangers_conversation_stays_shut(piped, api, stranger):
    conversation, _ = api.chat("Private")
    ran = piped(["/tree"], "--user", stranger.username, "--conversation", conversation)
    assert (ran.returncode, ran.stdout) == (1, "")
    assert "no such conversation" in ran.stderr


@pytest.mark.parametrize(
    ("repeated", "arguments", "calls", "status", "said"),
    [
        (b"y\n", [], 50, 1, "(?s)limit of 50.*from line 51 on was not sent"),
        (b"\xff\r\n", ["--max-turns", "2"], 2, 1, "limit of 2"),
        (b"/new\n\n", [], 0, 1, "1,000 lines"),
        (b"y", [], 0, 1, "COPPICE_MAX_MESSAGE_BYTES"),
        (b"q\n", [], 0, 0, r"\A\Z"),
        (b"exit\n", [], 0, 0, r"\A\Z"),
    ],
)
def test_an_endless_pipe_finishes(user, fake, tmp_path, repeated, arguments, calls, status, said):
    command = [*MANAGE, "chat", "--user", user.username, *arguments]
    with (tmp_path / "log").open("w") as log:
        chat = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, bufsize=0)
    with suppress(BrokenPipeError), chat:
        while True:
            chat.stdin.write(repeated * 1000)
    assert (len(fake.requests), chat.returncode) == (calls, status)
    assert re.search(said, (tmp_path / "log").read_text())


@pytest.mark.parametrize(
    ("lines", "status", "said"),
    [
        (["One", "exit", "", "Two"], 1, "Line 2 ended the chat, so the input from line 3 on was not sent."),
        (["One", "Two", "", "quit"], 0, "limit of 2"),
    ],
)
def test_input_that_is_left_unread_is_named_and_fails_the_chat(piped, lines, status, said):
    ran = piped(lines, "--max-turns", "2")
    assert (ran.returncode, said in ran.stderr, "not sent" in ran.stderr) == (status, True, bool(status))


def test_a_program_that_says_quit_need_not_close_the_pipe(user):
    command = [*MANAGE, "chat", "--user", user.username]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as chat:
        chat.stdin.write(b"quit\n")
        assert chat.wait(60) == 0


def test_a_reader_that_leaves_stops_the_reply_quietly(user, fake):
    fake.script(Reply("word " * 2000, delay=0.02))
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*MANAGE, "chat", "--user", user.username], **pipes, bufsize=0) as chat:
        chat.stdin.write(b"One\n")
        chat.stdout.read(1)
        chat.stdout.close()
        assert chat.stderr.read() == b""
    assert replies_of(user)[0][0] == "stopped"


def test_it_works_on_a_new_data_folder_as_a_module_and_waits_for_its_title(fake, tmp_path):
    environment = isolated_environment(tmp_path, fake) | {"COPPICE_AUTO_TITLE": "true"}
    manage(environment, "createuser", "owner").check_returncode()
    fake.script(Reply("Hazel \N{DECIDUOUS TREE}"), Reply("A slow title", delay=0.3))
    command = [sys.executable, "-m", "coppice", "chat", "--user", "owner"]
    environment["PYTHONIOENCODING"] = "ascii"
    ran = subprocess.run(command, cwd=PROJECT_DIR, env=environment, input=b"One", capture_output=True)
    assert (ran.returncode, ran.stdout, ran.stderr.count(b"\n")) == (0, b"Hazel ?\n", 1)
    show = "print(Conversation.objects.get().title)"
    assert manage(environment, "shell", "-v0", "-c", show).stdout == "A slow title\n"


def test_the_console_script_is_the_same_entry_point():
    scripts = tomllib.loads((PROJECT_DIR / "pyproject.toml").read_text())["project"]["scripts"]
    assert EntryPoint("coppice", scripts["coppice"], "console_scripts").load() is main


def test_the_documented_pipe(user, fake, tmp_path):
    script = docs.examples("terminal.md", "sh")[0].replace("NAME", user.username)
    script = script.replace("answers.txt", str(tmp_path / "answers.txt"))
    subprocess.run(["sh", "-c", script], cwd=PROJECT_DIR, check=True, timeout=120)
    assert (
        tmp_path / "answers.txt"
    ).read_text() == "Answer to: Name a tree.\nAnswer to: Where does it grow?\n"
