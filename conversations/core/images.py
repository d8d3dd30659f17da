"""Opens images in the same way when they are uploaded and when they are sent."""

from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from io import BytesIO
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

MAX_PIXELS = 64_000_000
# A JPEG can be decoded at a fraction of its size.
MAX_JPEG_PIXELS = 120_000_000

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF", "HEIF")


def has_heic_decoder() -> bool:
    return find_spec("pillow_heif") is not None


def open_image(data: bytes) -> "ImageFile":
    """Reads only the header. Raises DecompressionBombError for an image with too many pixels."""
    from PIL import Image

    # Its wheels are under the GPL, so it is left to the admin to install.
    with suppress(ImportError):
        import_module("pillow_heif").register_heif_opener()
    Image.init()
    Image.MAX_IMAGE_PIXELS = MAX_JPEG_PIXELS
    image = Image.open(BytesIO(data), formats=[name for name in _FORMATS if name in Image.OPEN])
    if image.width * image.height > (MAX_JPEG_PIXELS if image.format in ("JPEG", "MPO") else MAX_PIXELS):
        raise Image.DecompressionBombError
    return image
