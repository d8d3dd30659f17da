from pathlib import Path
from typing import Any

import dj_database_url


def database_settings(url: str, data_dir: Path) -> dict[str, Any]:
    if not url:
        return sqlite_settings(data_dir / "coppice.sqlite3")
    given: dict[str, Any] = dict(dj_database_url.parse(url, conn_health_checks=True))
    if given["ENGINE"].endswith("sqlite3"):
        return sqlite_settings(Path(given["NAME"]))
    # Without these, a database that has dropped off the network would hold threads for many minutes.
    given["OPTIONS"] = {"connect_timeout": 5, "tcp_user_timeout": 30_000} | given.get("OPTIONS", {})
    return given


def sqlite_settings(path: Path) -> dict[str, Any]:
    options = {
        # A deferred transaction fails at once when it meets another writer; an immediate one waits its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # Otherwise erased text would stay in the file's free pages.
        "init_command": "PRAGMA secure_delete=ON",
    }
    return {"ENGINE": "chatsite.sqlite3", "NAME": path, "OPTIONS": options}
