"""Stripping leaves the picture as it was seen, and nothing else."""

import struct
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from conversations.core.metadata.boxes import box
from conversations.core.metadata.pieces import MOST_PIECES
from conversations.core.metadata.stripping import without_metadata
from conversations.core.parts import File
from conversations.formats.files import FileFacts
from tests.formats.photos import GPS, PLACE, XMP, as_seen, exif, photo, picture
from tests.formats.samples import image, saved
from tests.formats.test_images_sent import history_for, jpeg_for
from tests.support.heic import heic_decoder

TAGGED = {"exif": b"", "tiffinfo": {270: PLACE.decode(), 700: XMP, 274: 6}}
PHOTOS = {
    "JPEG": photo(),
    "progressive JPEG": photo(progressive=True, restart_marker_blocks=1),
    "CMYK JPEG": photo(mode="CMYK"),
    "MPO": photo("MPO", moves=True),
    "PNG": photo("PNG", "RGBA"),
    "moving PNG": photo("PNG", moves=True),
    "GIF": photo("GIF", loop=0, moves=True),
    "WebP": photo("WEBP", "RGBA"),
    "moving WebP": photo("WEBP", lossless=True, moves=True),
    "BMP": photo("BMP"),
    "BMP with a palette": photo("BMP", "P"),
    "TIFF": photo("TIFF"),
    "BigTIFF": photo("TIFF", big_tiff=True, **TAGGED),
    "TIFF of pages": photo("TIFF", compression="tiff_lzw", **TAGGED, moves=True),
    "TIFF of JPEGs": photo("TIFF", compression="jpeg", **TAGGED),
    "AVIF": photo("AVIF", "RGBA", speed=10).removesuffix(PLACE) + box(b"free", PLACE),
}


def stripped(data, kind="image"):
    return without_metadata(File(sha256="", name="a", kind=kind, media_type="", size=len(data)), data)


@pytest.mark.parametrize("name", PHOTOS)
def test_only_the_picture_is_left(name):
    original = PHOTOS[name]
    bare = stripped(original)
    assert (PLACE in original, PLACE in bare) == (True, False)
    assert as_seen(bare) == as_seen(original)
    assert GPS not in Image.open(BytesIO(bare)).getexif()
    assert stripped(bare) == bare


@pytest.mark.parametrize("tile_size", [0, 64])
def test_a_heic_is_stripped_with_no_decoder(tile_size):
    with heic_decoder() as pillow_heif:
        heif = pillow_heif.from_pillow(picture("RGBA" if not tile_size else "RGB", (128, 96)))
        original = saved(heif.save, exif=exif(), xmp=XMP, thumbnails=[32], tile_size=tile_size)
    bare = stripped(original)
    assert (PLACE in original, PLACE in bare, b"thmb" in bare) == (True, False, False)
    with heic_decoder() as pillow_heif:
        pillow_heif.register_heif_opener()
        assert as_seen(bare) == as_seen(original)
        assert as_seen(bare)[0][0] == (96, 128)


def test_a_moving_avif_keeps_its_still_picture():
    # The encoder crashes on an animation that has an orientation.
    original = photo("AVIF", speed=10, moves=True, exif=b"").removesuffix(PLACE)
    assert as_seen(stripped(original)) == as_seen(original)[:1]


def test_a_video_keeps_its_tracks_in_place_and_loses_its_position():
    def video(extra):
        track = box(b"trak", box(b"mdia", b"sound"), extra)
        return box(b"ftyp", b"qt  ") + box(b"moov", track, extra) + extra + box(b"mdat", b"frames")

    blank = box(b"free", bytes(len(PLACE)))
    assert stripped(video(box(b"udta", PLACE)) + PLACE, "video") == video(blank) + bytes(len(PLACE))


def video_with_a_route(handler, *extra, sizes=None):
    """Its second track has three samples, in two chunks among the frames."""

    def numbers(name, *values):
        return box(name, struct.pack(f">4x{len(values)}I", *values))

    def track(kind, *table):
        return box(b"trak", box(b"mdia", box(b"hdlr", bytes(8), kind), box(b"minf", box(b"stbl", *table))))

    frames = box(b"mdat", b"one", PLACE, PLACE, b"two", PLACE, b"three")
    route = track(
        handler,
        numbers(b"stsc", 2, 1, 2, 1, 2, 1, 1),
        numbers(b"stsz", *(sizes or (0, 3, *[len(PLACE)] * 3))),
        numbers(b"stco", 2, 11, 14 + 2 * len(PLACE)),
    )
    return frames + box(b"moov", track(b"vide"), route, *extra)


@pytest.mark.parametrize("sizes", [None, (len(PLACE), 3)])
@pytest.mark.parametrize("handler", [b"meta", b"sbtl", b"text"])
def test_a_route_that_is_a_track_goes_and_the_frames_stay(handler, sizes):
    bare, gap = stripped(video_with_a_route(handler, sizes=sizes), "video"), bytes(len(PLACE))
    assert bare.startswith(box(b"mdat", b"one", gap, gap, b"two", gap, b"three"))
    assert (b"vide" in bare, handler in bare) == (True, False)


def test_a_video_whose_route_cannot_be_found_is_withheld():
    sound = video_with_a_route(b"soun")
    assert stripped(sound + box(b"moof"), "video") == sound + box(b"moof")
    assert stripped(video_with_a_route(b"meta") + box(b"moof"), "video") is None
    assert stripped(video_with_a_route(b"soun", box(b"gps ")), "video") is None
    assert stripped(video_with_a_route(b"meta", sizes=(2**31, 3)), "video") is None


def test_a_picture_that_is_too_large_or_damaged_to_read_is_stripped_too():
    frame = b"\xff\xc0\0\x11\x08"
    huge = photo().replace(frame + struct.pack(">HH", 32, 48), frame + struct.pack(">HH", 20_000, 20_000))
    for original in (huge, photo()[:1800]):
        assert PLACE not in stripped(original, "other")


def test_a_picture_that_cannot_be_stripped_is_withheld_and_other_files_pass():
    crumbs = b"\xff\xd8" + b"\xff\xfe\0\2" * (MOST_PIECES + 1)
    for data in (crumbs, PHOTOS["AVIF"][:200], image("ICO")):
        assert stripped(data, "other") is None
    assert stripped(b"\0\1" + PLACE, "other") == b"\0\1" + PLACE
    assert stripped(b"GIF89a is a format", "text") == b"GIF89a is a format"


def test_a_model_gets_a_placeholder_for_one_that_can_be_neither_stripped_nor_converted():
    history = history_for(b"\0\0\0\x10ftypheic" + PLACE, "gemini", facts=FileFacts("image", "image/heic"))
    assert history.notices == ["a was not sent: its picture could not be separated from its metadata."]


def test_a_converted_copy_is_upright_and_keeps_its_colours():
    original = PHOTOS["TIFF"]
    sent = jpeg_for(original, facts=FileFacts("image", "image/tiff"))
    red, green, blue, _ = Image.frombytes("RGBA", *as_seen(original)[0][:2]).getpixel((16, 24))
    assert (sent.size, dict(sent.getexif()), abs(red - green) > 60) == ((32, 48), {}, True)
    assert sent.getpixel((16, 24)) == pytest.approx((green, red, blue), abs=12)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(PHOTOS)), st.lists(st.tuples(st.integers(4, 1500), st.integers(0, 255)), min_size=1)
)
def test_damage_gives_a_stripped_file_or_none(name, changes):
    data = bytearray(PHOTOS[name])
    for at, value in changes:
        data[at % len(data)] = value
    assert len(stripped(bytes(data)) or b"") <= 2 * len(data)
