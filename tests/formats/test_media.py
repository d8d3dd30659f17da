import gzip
import struct
import zlib
from random import Random

import pytest
from PIL import Image

from conversations.formats.files import FileFacts, examine
from tests.formats.samples import image, iso_media, png, saved, wav


def assert_unreadable(data, cause):
    facts = examine(data)
    assert (facts.kind, facts.media_type, facts.text) == ("other", "application/octet-stream", "")
    assert cause in facts.notice
    assert "no model can read it" in facts.notice


@pytest.mark.parametrize("image_format", ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF"])
def test_only_a_whole_image_is_an_image(image_format):
    data = image(image_format)
    assert examine(data) == FileFacts("image", f"image/{image_format.lower()}")
    assert_unreadable(data[: len(data) * 9 // 10], "damaged")


def test_a_png_with_a_changed_byte_is_damaged():
    data = bytearray(png())
    data[-14] ^= 1
    assert_unreadable(bytes(data), "damaged")


def test_an_animation_with_a_cut_last_frame_is_damaged():
    data = image("GIF", save_all=True, append_images=[Image.linear_gradient("L").resize((48, 32))])
    assert_unreadable(data[:-20], "damaged")


def test_a_phones_photo_with_extra_pictures_is_a_jpeg():
    data = image("MPO", save_all=True, append_images=[Image.new("RGB", (8, 8))])
    assert examine(data) == FileFacts("image", "image/jpeg")


def test_a_tiff_of_several_pages_says_that_one_is_sent():
    data = image("TIFF", save_all=True, append_images=[Image.new("RGB", (8, 8))])
    assert examine(data).notice == "Models get only the first of this TIFF's 2 pages."


@pytest.mark.parametrize("side", [8001, 12_000, 60_000])
@pytest.mark.parametrize("image_format", ["PNG", "BMP"])
def test_a_bomb_is_refused_from_its_header(image_format, side):
    data = bytearray(image(image_format))
    if image_format == "PNG":
        data[16:24] = struct.pack(">II", side, side)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    else:
        data[18:26] = struct.pack("<II", side, side)
    assert_unreadable(bytes(data), "over 64 megapixels")


def test_a_jpeg_may_have_more_pixels():
    assert examine(saved(Image.new("L", (12_000, 9000)).save, "JPEG")).kind == "image"
    assert_unreadable(saved(Image.new("L", (12_000, 10_001)).save, "JPEG"), "120 for a JPEG")


@pytest.mark.parametrize(
    ("media_type", "data"),
    {
        "audio/wav": wav(),
        "audio/mpeg": b"ID3\x04" + bytes(100),
        "audio/flac": b"fLaC\0\0\0\x22" + bytes(100),
        "audio/mp4": iso_media(b"M4A ", b"M4A ", b"isom", b"iso2"),
        "video/mp4": iso_media(b"isom", b"isom", b"mp41"),
        "video/quicktime": iso_media(b"qt  ", b"qt  "),
    }.items(),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_audio_and_video_get_their_usual_types(media_type, data):
    assert examine(data) == FileFacts(media_type.split("/")[0], media_type)


@pytest.mark.parametrize(
    ("cause", "data"),
    [
        ("empty", b""),
        ("not a PNG", image("ICO")),
        ("damaged", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)),
        ("not a supported", gzip.compress(b"words")),
        ("not a supported", Random(1).randbytes(5000)),
        ("not a supported", bytes(5000)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_anything_else_is_only_stored(cause, data):
    assert_unreadable(data, cause)
