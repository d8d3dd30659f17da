"""No line of `.env` is lost without a word."""

import os
import re
from unittest import mock

import pytest
from django.core.exceptions import ImproperlyConfigured

from chatsite.environment import read_environment
from tests.commands.test_serve import assert_one_line
from tests.support.environment import PROJECT_DIR, isolated_environment
from tests.support.server import manage


@pytest.fixture
def read(tmp_path):
    def read_with(text, **shell):
        (tmp_path / ".env").write_text(text, encoding="utf-8")
        with mock.patch.dict(os.environ, shell | {"COPPICE_ENV_FILE": str(tmp_path / ".env")}, clear=True):
            return read_environment(), dict(os.environ)

    return read_with


def test_an_unclosed_quote_stops_start_up_and_names_its_line(tmp_path):
    (tmp_path / ".env").write_text('# Keys\n\nOPENAI_API_KEY="hunter2\nOPENAI_BASE_URL="http://127.0.0.1"\n')
    environment = isolated_environment(tmp_path / "data") | {"COPPICE_ENV_FILE": str(tmp_path / ".env")}
    ran = manage(environment, "createuser", "owner")
    assert_one_line(ran, ".env, line 3", "quote")
    assert "hunter2" not in ran.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A=1\nOTHER='hunter2\nCOPPICE_REVIEW=false\n", "line 2: .*quote"),
        ('\r\n\r\nOTHER="hunter2\r\nCOPPICE_REVIEW=false\r\nLAST=x"\r\n', "line 3: .*quote"),
        ("COPPICE_REVIEW false", "line 1: write NAME=value"),
        ("hunter2", "line 1: .*no = sign"),
        ("A=1\0", "line 1"),
        ("COPPICE_REVEIW=false", r"COPPICE_REVEIW is not a setting. Did you mean COPPICE_REVIEW\?"),
        ("export coppice_review=false", "coppice_review .* COPPICE_REVIEW"),
        ("COPICE_REVIEW=false", "COPICE_REVIEW .* COPPICE_REVIEW"),
        ("openai_base_url=hunter2", "openai_base_url .* OPENAI_BASE_URL"),
        ("OPENAI_API_BASE=hunter2", "OPENAI_API_BASE .* OPENAI_BASE_URL"),
        ("DATABSE_URL=hunter2", "DATABSE_URL .* DATABASE_URL"),
        ("COPPICE_COLOUR=green", "COPPICE_COLOUR is not a setting"),
        ("COPPICE_ENV_FILE=other", "only in the environment"),
    ],
)
def test_a_line_that_would_be_ignored_is_named(read, text, cause):
    with pytest.raises(ImproperlyConfigured, match=cause) as refusal:
        read(text)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("name", ["COPPICE_REVEIW", "coppice_review", "OPENAI_API_BASE"])
def test_a_misspelt_name_is_caught_in_the_environment_too_where_compose_puts_it(read, name):
    with pytest.raises(ImproperlyConfigured, match=f"{name}, in the environment"):
        read("", OPENAI_API_KEY="key", **{name: "false"})


def test_other_programs_names_are_passed_on(read):
    names = ["COPPICE_DOMAIN", "COPPICE_REPLICAS", "COPPICE_TOKEN", "POSTGRES_PASSWORD", "https_proxy"]
    names += ["HF_HOME", "XAI_API_KEY", "AZURE_OPENAI_API_KEY", "TEST_DATABASE_URL"]
    shell = dict.fromkeys(["COPPICE_SERVICE_HOST", "COPPICE_PORT", "DATABASE_URI", "OPENAI_API_BASE"], "1")
    _, passed_on = read("".join(f"{name}=1\n" for name in names), **shell)
    assert [passed_on[name] for name in names] == ["1"] * len(names)


@pytest.mark.parametrize(("in_shell", "days"), [("", 7), (" ", 7), ("3", 3)])
def test_an_empty_shell_variable_leaves_the_files_value(read, in_shell, days):
    settings, passed_on = read("COPPICE_RETENTION_DAYS=7", COPPICE_RETENTION_DAYS=in_shell)
    assert (settings.COPPICE_RETENTION_DAYS, passed_on["COPPICE_RETENTION_DAYS"]) == (days, str(days))


def test_accents_are_read_in_an_ascii_locale(tmp_path):
    (tmp_path / ".env").write_text(f"COPPICE_DATA_DIR={tmp_path}/données\n", encoding="utf-8")
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    environment = isolated_environment("") | ascii_locale | {"COPPICE_ENV_FILE": str(tmp_path / ".env")}
    assert f"DATA_DIR = PosixPath('{tmp_path}/données')" in manage(environment, "diffsettings").stdout


def test_the_compose_file_gives_only_defaults_but_for_the_volumes_path():
    app = (PROJECT_DIR / "compose.yaml").read_text().partition("\n  postgres:")[0]
    given = dict(re.findall(r"^      ([A-Z_]+): (.+)", app, re.MULTILINE))
    fixed = {name: value for name, value in given.items() if not value.startswith(f"${{{name}:-")}
    assert (fixed, "COPPICE_LOG_LEVEL" in given) == ({"COPPICE_DATA_DIR": "/data"}, True)
