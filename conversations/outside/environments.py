"""What each kind of child is told. These are allow-lists, so a key stays behind whatever it is called."""

import os
from pathlib import Path

Environment = dict[str, str]

_TO_RUN_PYTHON = (
    *("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "TMPDIR", "TEMP", "TMP", "LANG", "TZ"),
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONUTF8"),
    *("PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX"),
)
_TO_DOWNLOAD = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "REQUESTS_CA_BUNDLE", "XDG_CACHE_HOME")
_ONLY_FOR_SERVING = ("COPPICE_OIDC_CLIENT_SECRET", "COPPICE_METRICS_TOKEN")
_CONNECTION_KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY")


def for_computing() -> Environment:
    """For a child that only turns its input into its output."""
    # A clone is not installed.
    folders = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
    return _inherited(*_TO_RUN_PYTHON, prefixes=("LC_",)) | {
        "PYTHONPATH": os.pathsep.join(filter(None, folders)),
        # Or a stray json.py in the current folder would be imported.
        "PYTHONSAFEPATH": "1",
    }


def for_builtin_model() -> Environment:
    names = (*_TO_DOWNLOAD, "RAYON_NUM_THREADS", "CUDA_VISIBLE_DEVICES")
    own = _inherited(*names, prefixes=("HF_", "MISTRALRS_", "SSL_CERT_"))
    return for_computing() | own | {"HF_HUB_DISABLE_TELEMETRY": "1"}


def for_migrating(database_url: str) -> Environment:
    return _with_settings() | {"DATABASE_URL": database_url}


def for_importing() -> Environment:
    """An import must know which connections there are, but calls none of them."""
    storage = _inherited("DATABASE_URL", "REDIS_URL", prefixes=("PG", "SSL_CERT_"))
    connections = {name: "withheld" for name, key in _inherited(*_CONNECTION_KEYS).items() if key.strip()}
    return _with_settings() | storage | connections


def _with_settings() -> Environment:
    given = _inherited("DJANGO_SETTINGS_MODULE", "XDG_DATA_HOME", prefixes=("COPPICE_",))
    needed = {name: value for name, value in given.items() if name not in _ONLY_FOR_SERVING}
    # This process has put `.env` into its environment. A child that read it again would find every key.
    return for_computing() | needed | {"COPPICE_ENV_FILE": os.devnull}


def _inherited(*names: str, prefixes: tuple[str, ...] = ()) -> Environment:
    return {
        name: value
        for name, value in os.environ.items()
        if name.upper() in names or name.startswith(prefixes)
    }
