"""Makes a JPEG of an image that is over a provider's limits, or in a format that it does not take."""

from contextlib import suppress
from io import BytesIO

from PIL import ExifTags, Image, ImageCms, ImageOps

from conversations.context.media_limits import MAX_IMAGE_SIDE
from conversations.core.images import open_image

SHRUNK_SIDE = 2000
_LEGIBLE_WIDTH = 720
_UNREADABLE = (OSError, ValueError, SyntaxError, RuntimeError, EOFError, Image.DecompressionBombError)


def fit_image(
    data: bytes, media_type: str, max_bytes: int, *, is_taken: bool, may_decode: bool, as_srgb: bool
) -> tuple[bytes, str] | None:
    """The image as it is, or a copy, with its media type. None if it needs a copy and cannot be decoded."""
    may_go_whole = is_taken and len(data) <= max_bytes
    if may_decode:
        with suppress(*_UNREADABLE), open_image(data) as image:
            if may_go_whole and max(image.size) <= MAX_IMAGE_SIDE:
                return data, media_type
            return _as_jpeg(image, as_srgb), "image/jpeg"
    # Gemini takes HEIC, which Pillow alone cannot open.
    return (data, media_type) if may_go_whole else None


def is_turned(data: bytes) -> bool:
    """Its pixels are not stored the way up that it is shown."""
    with suppress(*_UNREADABLE), open_image(data) as image:
        # Pillow would decode a whole PNG to look for a tag that it has not met yet.
        has_tags = image.format != "PNG" or "exif" in image.info
        return has_tags and image.getexif().get(ExifTags.Base.Orientation) in range(2, 9)
    return False


def _as_jpeg(image: Image.Image, as_srgb: bool) -> bytes:
    side = _longest_side(*sorted(image.size))
    profile = image.info.get("icc_profile") if as_srgb else None
    image = _scalable(image)
    image.thumbnail((side, side))
    upright = _in_srgb(ImageOps.exif_transpose(image), profile).convert("RGBA")
    on_white = Image.new("RGB", upright.size, "white")
    on_white.paste(upright, mask=upright)
    output = BytesIO()
    on_white.save(output, "JPEG", quality=85)
    return output.getvalue()


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """The copy has no profile, so a phone's wider colours would be read as duller ones."""
    if profile and image.mode in ("RGB", "RGBA", "CMYK"):
        with suppress(ImageCms.PyCMSError):
            mode = "RGBA" if image.mode == "RGBA" else "RGB"
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, BytesIO(profile), srgb, outputMode=mode) or image
    return image


def _longest_side(short: int, long: int) -> int:
    if long <= MAX_IMAGE_SIDE:
        return SHRUNK_SIDE
    # A scrolling screenshot would be a strip too narrow to read.
    return min(max(SHRUNK_SIDE, long * _LEGIBLE_WIDTH // short), MAX_IMAGE_SIDE)


def _scalable(image: Image.Image) -> Image.Image:
    """Pillow would drop the thin lines of a fax or a palette, and clip deeper greys to white."""
    if image.mode.startswith("I;16"):
        return image.convert("I").point(lambda value: value / 257).convert("L")
    if image.mode in ("I", "F"):
        floats = image.convert("F")
        brightest = floats.getextrema()[1]
        assert isinstance(brightest, float)
        return floats.point(lambda value: value * (255 / (brightest or 1))).convert("L")
    if image.mode in ("1", "P"):
        return image.convert("L" if image.mode == "1" else "RGBA")
    return image
