"""The commands and settings in a release's docs still work, but for the breaks in `breaks.py`."""

import json
import os
import re
import shlex

from django.urls import is_valid_path

from chatsite.environment import Environment
from conversations.tools.mcp.file import read_mcp_file
from tests.fake_provider import FakeProvider
from tests.released import installs
from tests.released.breaks import unexcused
from tests.support import chatgpt
from tests.support.environment import PROJECT_DIR


def flags_by_command(release):
    rows = release.find("self-hosting.md", r"^\| `([a-z_]+) ([A-Z\[-].*?)` \|")
    return {command: re.findall(r"--[\w-]+", usage) for command, usage in rows}


def examples_in(release):
    """Each with its input, and words that it must print. `test_old_install.py` runs `restore FILE`."""
    lines = [*release.find("import-export.md", r"^bin/coppice (.+)")]
    lines += release.find("self-hosting.md", r"^bin/coppice (backup \S+)")
    examples = dict.fromkeys(lines, ("", []))
    [(typed, line)] = release.find("terminal.md", r"^printf \S+ (.+) \| bin/coppice (.+) >")
    messages = shlex.split(typed)
    examples[line] = "\n".join(messages), [f"Answer to: {each}" for each in messages]
    [session] = release.examples("terminal.md", "console")
    typed = "\n".join(re.findall(r"^> (\D.*)", session, re.MULTILINE))
    examples[f"{line} --max-turns 9"] = typed, ["+ you: What is its wood for?"]
    return {line.replace("NAME", "owner"): example for line, example in examples.items()}


def other_flags(release):
    branch = release.facts["branch"]
    conversation, turn = branch["conversation"], branch["turns"][-1]["id"]
    chat = f"chat --user owner --model stored/model-b --conversation {conversation} --max-turns 2"
    export = "export_chats --user owner --format markdown --output"
    return {
        "--version": ("", ["Coppice"]),
        "": ("", [*flags_by_command(release)]),
        "createuser second --admin --password-stdin": ("a-long-test-password", []),
        "token second": ("", []),
        chat: (
            "/help\n/model\n/model stored/model-a\n/retry\n/fork 0\n/new\nAgain.\n",
            ["Answer to: Again."],
        ),
        f"{export} branch.md --branch {turn}": ("", []),
        f"{export} one.md {conversation}": ("", []),
        "backup whole.zip --with-secret-key": ("", []),
        "restore whole.zip --replace": ("", []),
    }


def test_the_commands_run_with_their_flags(release, tmp_path):
    environment = installs.environment_for(tmp_path / "data")
    installs.unpack_folder(release, environment)
    chatgpt.save_zip(tmp_path / "export.zip", [chatgpt.conversation("hedges", [None, 0])])
    commands = {f"{command} --help": ("", flags) for command, flags in flags_by_command(release).items()}
    commands |= examples_in(release) | other_flags(release)
    with FakeProvider(release.facts["provider_key"]) as fake:
        installs.repoint(environment, fake.openai_url, f"{fake.url}/unused")
        ran = installs.run_commands(
            environment, tmp_path, {line: typed for line, (typed, _) in commands.items()}
        )
    findings = [f"coppice {line} fails: {each['stderr']}" for line, each in ran.items() if each["status"]]
    for line, (_, expected) in commands.items():
        missing = [
            each for each in expected if not re.search(rf"{re.escape(each)}(?![a-z-])", ran[line]["stdout"])
        ]
        findings += (f"coppice {line} does not print {each}" for each in missing)
    for name, words in {"chats.json": "Hedges", "branch.md": "In hedges.", "one.md": "Name a shrub."}.items():
        if not (tmp_path / name).exists() or words not in (tmp_path / name).read_text():
            findings.append(f"coppice export_chats does not write {words} to {name}")
    assert unexcused(findings) == []


def test_every_setting_keeps_its_name_and_its_default(release):
    findings = []
    for names, defaults in release.find("settings.md", r"^\| (`[A-Z].*?) \|(.*?)\|"):
        names, defaults = re.findall(r"`(\w+)`", names), re.findall(r"`([\w -]+)`", defaults)
        # It names the file that holds the others, as `test_old_install.py` shows.
        gone = {*names} - {*Environment.model_fields, "COPPICE_ENV_FILE"}
        findings += (f"The setting {name} is gone" for name in gone)
        given = {name: value for name, value in zip(names, defaults, strict=False) if name not in gone}
        if Environment.model_validate(given).model_dump() != Environment().model_dump():
            findings.append(f"The default is no longer {given}")
    compose = (PROJECT_DIR / "compose.yaml").read_text()
    for name in release.find("scaling.md", r"^((?:COPPICE|POSTGRES)_\w+)="):
        if not re.search(rf"\$\{{{name}\b", compose):
            findings.append(f"compose.yaml no longer reads {name}")
    assert unexcused(findings) == []


def test_the_example_of_mcp_json_means_what_it_did(release, tmp_path):
    [example] = (each for each in release.examples("models.md", "json") if "mcpServers" in each)
    (tmp_path / "mcp.json").write_text(example)
    addresses = {address.name: address for address in read_mcp_file(tmp_path / "mcp.json")}
    findings = [
        f"mcp.json's {field} is no longer read"
        for name, entry in json.loads(example)["mcpServers"].items()
        for field, value in entry.items()
        if type(value)(getattr(addresses[name], field)) != value
    ]
    assert unexcused(findings) == []


def test_the_scripts_and_the_address_that_sign_in_returns_to_are_there(release):
    scripts = release.find("api.md", r"`(bin/\w+)`")
    findings = [f"{script} is gone" for script in scripts if not os.access(PROJECT_DIR / script, os.X_OK)]
    [callback] = release.find("self-hosting.md", r"`https://YOUR-SITE(.+?)`")
    if not is_valid_path(callback):
        findings.append(f"The page {callback} is gone")
    assert unexcused(findings) == []
