import re
import struct
from collections.abc import Callable

import filetype  # type: ignore[import-untyped]

from conversations.core.metadata.bmp import strip_bmp
from conversations.core.metadata.gif import strip_gif
from conversations.core.metadata.heif import strip_heif
from conversations.core.metadata.jpeg import strip_jpeg
from conversations.core.metadata.pieces import Unstrippable
from conversations.core.metadata.png import strip_png
from conversations.core.metadata.tiff import strip_tiff
from conversations.core.metadata.video import strip_video
from conversations.core.metadata.webp import strip_webp
from conversations.core.parts import File

NOT_SEPARABLE = "its picture could not be separated from its metadata"

_IMAGES: dict[bytes, Callable[[bytes], bytes]] = {
    rb"\xff\xd8\xff": strip_jpeg,
    rb"\x89PNG": strip_png,
    rb"GIF8[79]a": strip_gif,
    rb"RIFF....WEBP": strip_webp,
    rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0": strip_bmp,
    rb"II[*+]\0|MM\0[*+]": strip_tiff,
    rb"\0\0..ftyp(avi[fs]|hei[cx]|m[is]f1)": strip_heif,
}
_VIDEOS: dict[bytes, Callable[[bytes], bytes]] = {rb"....(ftyp|moov|mdat|wide)": strip_video}
# An image that was too large or too damaged to read is of the kind "other".
_READERS = {"image": _IMAGES, "other": _IMAGES, "video": _VIDEOS}


def may_have_metadata(file: File) -> bool:
    return file.kind in _READERS


def without_metadata(file: File, data: bytes) -> bytes | None:
    """In the same format. None for a picture that cannot be stripped. Any other file comes back as it is."""
    for signature, strip in _READERS.get(file.kind, {}).items():
        if re.match(signature, data, re.DOTALL):
            try:
                return strip(data)
            except (Unstrippable, LookupError, ValueError, OverflowError, struct.error):
                return None
    is_unknown_image = file.kind == "image" or (file.kind == "other" and filetype.is_image(data[:8192]))
    return None if is_unknown_image else data
