"""Starts one of Coppice's modules in a child process, whichever folder the server was started in."""

import os
import sys
from pathlib import Path


def module_command(module: str, *arguments: str) -> list[str]:
    # -P, or a stray json.py in the current folder would be imported.
    return [sys.executable, "-P", "-m", module, *arguments]


def import_path() -> dict[str, str]:
    """For the child's environment, since a clone is not installed."""
    folders = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, folders))}
