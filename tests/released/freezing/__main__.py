"""Freezes a release into `tests/released/fixtures/VERSION/`: `python -m tests.released.freezing COMMIT`.

The commit's own code, fake provider and test support do the work. It needs git, PostgreSQL and Redis.
"""

import argparse
import hashlib
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

RELEASED = Path(__file__).resolve().parents[1]
CLONE = RELEASED.parents[1]


def extract(commit, code):
    archive = code.with_suffix(".zip")
    subprocess.run(["git", "archive", "--output", archive, commit], cwd=CLONE, check=True)
    shutil.unpack_archive(archive, code)
    ignored = shutil.ignore_patterns("fixtures", "__pycache__")
    shutil.copytree(RELEASED, code / "tests/released", ignore=ignored, dirs_exist_ok=True)


def checksums(files, root, prefix=""):
    """As `sha256sum --check` reads them at the top of a clone."""
    return [
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {prefix}{file.relative_to(root).as_posix()}\n"
        for file in sorted(files)
    ]


def freeze(commit):
    with TemporaryDirectory() as scratch:
        code, made = Path(scratch, "code"), Path(scratch, "made")
        extract(commit, code)
        version = runpy.run_path(code / "chatsite/__init__.py")["__version__"]
        target = RELEASED / "fixtures" / version
        if target.exists():
            sys.exit(f"{version} is frozen already, and a frozen release never changes.")
        made.mkdir()
        making = [sys.executable, "-m", "tests.released.freezing.making", commit, made]
        subprocess.run(making, cwd=code, check=True)
        lines = checksums(code.glob("*/migrations/0*.py"), code)
        lines += checksums(made.iterdir(), made, f"{target.relative_to(CLONE).as_posix()}/")
        (made / "SHA256SUMS").write_text("".join(lines))
        shutil.copytree(made, target, copy_function=shutil.copyfile)
        print(f"Wrote {target.relative_to(CLONE)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    freeze(parser.parse_args().commit)
