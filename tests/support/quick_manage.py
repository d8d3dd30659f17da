"""`manage.py`, with the tests' settings."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[2])
    from chatsite.command import main

    main("tests.support.settings")
