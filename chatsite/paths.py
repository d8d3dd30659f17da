"""Where things are, which differs between a clone and an installed wheel."""

from pathlib import Path

from platformdirs import user_data_path

_PACKAGE_DIR = Path(__file__).resolve().parent
# Building the wheel moves templates/ and static/ into this package.
_IS_INSTALLED = (_PACKAGE_DIR / "templates").is_dir()
_HOME = _PACKAGE_DIR if _IS_INSTALLED else _PACKAGE_DIR.parent

TEMPLATES_DIR = _HOME / "templates"
STATIC_DIR = _HOME / "static"
DEFAULT_DATA_DIR = user_data_path("coppice") if _IS_INSTALLED else _HOME / "data"


def default_env_file(data_dir: Path) -> Path:
    """Never the current folder's, which may be another project's and name its database."""
    return (data_dir if _IS_INSTALLED else _HOME) / ".env"
