import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured


def secret_key_in(data_dir: Path) -> str:
    """Loading the settings writes nothing, so a new key is stored only when an install is made."""
    path = data_dir / "secret_key"
    try:
        stored = path.read_text().strip()
    except (FileNotFoundError, NotADirectoryError):
        stored = ""
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot read {path} ({error.strerror}): set COPPICE_DATA_DIR to a folder that you own."
        ) from None
    return stored or secrets.token_urlsafe(48)
