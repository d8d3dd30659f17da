from zipfile import ZipFile

from tests.released import installs
from tests.released.rows import changed_rows


def test_a_backup_restores_into_sqlite_with_every_row_file_and_key(release, tmp_path):
    """As the folder that it was made from, which `test_old_install.py` checks from outside."""
    environment = installs.environment_for(tmp_path)
    installs.restore_backup(release, environment)
    assert changed_rows(release, environment, is_from_folder=False) == []
    with ZipFile(release.folder / "data-folder.zip") as folder:
        files = [name for name in folder.namelist() if name.startswith("files/") and not name.endswith("/")]
        assert files
        for name in ("secret_key", "mcp.json", *files):
            assert (tmp_path / name).read_bytes() == folder.read(name), name
