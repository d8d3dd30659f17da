"""Runs commands one after another in one process, since starting it is most of what a command costs."""

import json
import shlex
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO

from chatsite.command import main
from tests.support.garbage import collect_garbage_seldom


def _run(line, typed):
    sys.argv[1:], sys.stdin, status = shlex.split(line), StringIO(typed), 0
    with redirect_stdout(StringIO()) as stdout, redirect_stderr(StringIO()) as stderr:
        try:
            main()
        except SystemExit as ending:
            status = ending.code or 0
    return {"status": status, "stdout": stdout.getvalue(), "stderr": stderr.getvalue()}


if __name__ == "__main__":
    collect_garbage_seldom()
    with chdir(sys.argv[1]):
        print(json.dumps({line: _run(line, typed) for line, typed in json.load(sys.stdin).items()}))
