from hashlib import sha256

from tests.released.release import RELEASES
from tests.support.environment import PROJECT_DIR

# Of each release's SHA256SUMS, so that making its fixtures again does not pass either.
SEALS = {"0.1.0": "9ea3374a9d08bf24066b7d4c3689bea85f25eb4c81d77524e7a28caa65538529"}


def digest(path):
    return sha256(path.read_bytes()).hexdigest()


def test_every_release_is_still_there_with_its_own_checksums():
    assert {release.version: digest(release.folder / "SHA256SUMS") for release in RELEASES} == SEALS


def test_no_released_migration_or_fixture_is_edited(release):
    sums = {name: value for value, name in map(str.split, release.read("SHA256SUMS").splitlines())}
    assert "conversations/migrations/0001_initial.py" in sums
    assert [name for name in sums if digest(PROJECT_DIR / name) != sums[name]] == []
