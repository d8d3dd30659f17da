"""Reads `.env`, and refuses what would otherwise lose a setting without a word."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from difflib import get_close_matches
from io import StringIO
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from dotenv.parser import parse_stream

_PREFIX = "COPPICE_"
# The compose file, the Python client and the tests read these.
_NOT_SETTINGS = ("COPPICE_DOMAIN", "COPPICE_REPLICAS", "COPPICE_URL", "COPPICE_TOKEN", "COPPICE_SAMPLES")
_ENV_FILE = "COPPICE_ENV_FILE"
# Other programs' names for a provider's address, such as OPENAI_API_BASE.
_ADDRESS = re.compile(r"(OPENAI|ANTHROPIC|GEMINI)_(?:API_)?(?:BASE|BASE_URL|URL|HOST|ENDPOINT)")
# Close enough for a slip or two, but not for XAI_API_KEY or TEST_DATABASE_URL.
_LIKENESS = 0.85


def load_variables(path: Path, settings: Collection[str]) -> dict[str, str]:
    """The environment's, and the file's where those are empty. Children and libraries get the file's too."""
    in_shell = {name: value.strip() for name, value in os.environ.items() if value.strip()}
    in_file = _read(path, settings)
    variables = {name: value.strip() for name, value in in_file.items() if value.strip()} | in_shell
    for name in in_shell:
        _check_shell_name(name, settings, variables)
    for name in in_file.keys() - in_shell.keys():
        # The locale may have no bytes for it.
        with suppress(UnicodeEncodeError):
            os.environ[name] = in_file[name]
    return variables


def _read(path: Path, settings: Collection[str]) -> dict[str, str]:
    """The library's own loader skips a line that it cannot parse, with all that its quote swallowed."""
    found = {}
    for binding in parse_stream(StringIO(_text_of(path))):
        written = binding.original.string
        line = binding.original.line + written.removesuffix(written.lstrip()).count("\n")
        # No message quotes a value, which may be a key.
        place = f"{path}, line {line}"
        if binding.error or "\n" in written.strip() or "\0" in written:
            raise ImproperlyConfigured(f"{place}: write NAME=value, and close any quote on the same line.")
        if binding.key is None:
            continue
        if binding.value is None:
            raise ImproperlyConfigured(f"{place}: write NAME=value. This line has no = sign.")
        if problem := _problem_with(binding.key, settings):
            raise ImproperlyConfigured(f"{place}: {problem}")
        found[binding.key] = binding.value
    return found


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot read {path} ({error.strerror}).") from None
    except UnicodeError as error:
        raise ImproperlyConfigured(f"Cannot read {path} ({error}). Save it as UTF-8 text.") from None


def _problem_with(name: str, settings: Collection[str]) -> str:
    if name == _ENV_FILE:
        return f"{name} works only in the environment."
    if meant := _mistaken_for(name, settings):
        return f"{name} is not a setting. Did you mean {meant}?"
    if name.upper().startswith(_PREFIX) and name not in (*settings, *_NOT_SETTINGS):
        return f"{name} is not a setting. Correct it, or remove it."
    return ""


def _check_shell_name(name: str, settings: Collection[str], variables: Mapping[str, str]) -> None:
    """Compose hands `.env` over this way. A shell has other programs' names too, so this asks for less."""
    meant = _mistaken_for(name, settings)
    if not meant or meant in variables:
        return
    sends_a_key_elsewhere = meant.endswith("_BASE_URL") and meant.replace("BASE_URL", "API_KEY") in variables
    if meant.startswith(_PREFIX) or meant == name.upper() or sends_a_key_elsewhere:
        raise ImproperlyConfigured(f"{name}, in the environment, is not a setting. Did you mean {meant}?")


def _mistaken_for(name: str, settings: Collection[str]) -> str:
    if name in (*settings, *_NOT_SETTINGS, _ENV_FILE):
        return ""
    if address := _ADDRESS.fullmatch(name.upper()):
        return f"{address[1]}_BASE_URL"
    return "".join(get_close_matches(name.upper(), [*settings, _ENV_FILE], n=1, cutoff=_LIKENESS))
