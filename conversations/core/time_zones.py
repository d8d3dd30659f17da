from datetime import UTC, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo


def zone_named(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError, TypeError, RecursionError):
        return None


def zone_of_this_machine() -> tzinfo:
    """Django sets the process's own to UTC."""
    try:
        with Path("/etc/localtime").open("rb") as file:
            return ZoneInfo.from_file(file, key="the server's time zone")
    except (OSError, ValueError):
        return UTC
