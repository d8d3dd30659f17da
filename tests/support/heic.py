"""The HEIC decoder that an admin may install. Tests go without it unless they ask."""

import sys
from contextlib import contextmanager
from importlib import import_module

import pytest
from PIL import Image

from tests.formats.samples import saved
from tests.support.environment import PROJECT_DIR

COLOUR = (200, 100, 50)
_FOLDER = PROJECT_DIR / ".venv" / "heic"


@contextmanager
def heic_decoder():
    """In this process, and in the child that reads an upload."""
    Image.init()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(_FOLDER)
        patch.setenv("PYTHONPATH", str(_FOLDER))
        # Copies, so that Pillow forgets the format afterwards.
        patch.setattr(Image, "ID", [*Image.ID])
        patch.setattr(Image, "OPEN", {**Image.OPEN})
        try:
            yield import_module("pillow_heif")
        finally:
            for name in [name for name in sys.modules if name.startswith("pillow_heif")]:
                del sys.modules[name]


def heic_photo():
    with heic_decoder() as pillow_heif:
        return saved(pillow_heif.from_pillow(Image.new("RGB", (48, 32), COLOUR)).save)
