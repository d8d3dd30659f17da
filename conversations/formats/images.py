"""Checks an image to its last pixel: a provider refuses every request that holds a bad one."""

from conversations.core.images import MAX_JPEG_PIXELS, MAX_PIXELS, has_heic_decoder, open_image
from conversations.formats.facts import FileFacts, faulty

_TOO_LARGE = f"This image has over {MAX_PIXELS // 10**6} megapixels ({MAX_JPEG_PIXELS // 10**6} for a JPEG)."
_ONLY_GEMINI = "This server cannot convert HEIC, so only Gemini models can see it. Others need a JPEG."


def read_image(data: bytes) -> FileFacts:
    from PIL import AvifImagePlugin, Image, ImageSequence

    # Each thread reserves memory, so one for each core of a large server would pass the limit.
    AvifImagePlugin.DEFAULT_MAX_THREADS = 2
    try:
        with open_image(data) as image:
            image.verify()
    except Image.DecompressionBombError:
        return faulty(_TOO_LARGE)
    # Verifying reads only checksums, and leaves the image unusable.
    with open_image(data) as image:
        if image.format in ("PNG", "GIF", "WEBP"):
            for frame in ImageSequence.Iterator(image):
                frame.load()
            return FileFacts("image", f"image/{image.format}".lower())
        if image.format in ("JPEG", "MPO"):
            # An MPO is a phone's JPEG, with extra pictures that other readers ignore.
            image.draft(None, (1, 1))
            image.load()
            return FileFacts("image", "image/jpeg")
        image.load()
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        notice = f"Models get only the first of this TIFF's {pages} pages." if pages > 1 else ""
        subtype = "heic" if image.format == "HEIF" else image.format
        return FileFacts("image", f"image/{subtype}".lower(), notice=notice)


def read_heic(data: bytes) -> FileFacts:
    if has_heic_decoder():
        return read_image(data)
    return FileFacts("image", "image/heic", notice=_ONLY_GEMINI)
