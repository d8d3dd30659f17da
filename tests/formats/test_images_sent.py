"""What a model is sent for an uploaded image."""

import base64
from io import BytesIO

import pytest
from PIL import Image

from conversations.context.history import build_history
from conversations.core.requests import Capabilities
from conversations.formats.files import examine
from conversations.providers.media_types import media_types_of
from tests.context.histories import Files, user
from tests.formats.samples import image, saved


def history_for(data, dialect="anthropic", sees=True, facts=None):
    facts, files = facts or examine(data), Files()
    file = files.add("a", facts.kind, facts.media_type, data, notice=facts.notice)
    target = Capabilities(dialect=dialect, origin="here", media_types=media_types_of(dialect, {}, sees))
    return build_history("", [user(file)], target, files)


def url_for(data, dialect, facts=None):
    history = history_for(data, dialect, facts=facts)
    assert history.notices == []
    return history.messages[0]["content"][0]["image_url"]["url"]


def jpeg_for(data, dialect="anthropic", facts=None):
    encoded = url_for(data, dialect, facts).removeprefix("data:image/jpeg;base64,")
    return Image.open(BytesIO(base64.b64decode(encoded)), formats=["JPEG"])


@pytest.mark.parametrize(
    ("image_format", "size", "sent_size"),
    [
        ("JPEG", (8064, 6048), (2000, 1500)),
        ("PNG", (1170, 9000), (720, 5538)),
        ("PNG", (400, 16_000), (200, 8000)),
        ("BMP", (48, 32), (48, 32)),
        ("TIFF", (48, 32), (48, 32)),
        ("AVIF", (48, 32), (48, 32)),
    ],
)
def test_a_large_or_unusual_image_goes_as_a_jpeg(image_format, size, sent_size):
    data = saved(Image.new("RGB", size, (200, 100, 50)).save, image_format)
    facts = examine(data)
    for dialect in ("openai", "anthropic", "gemini"):
        sent = jpeg_for(data, dialect, facts)
        assert sent.size == sent_size, dialect
        assert sent.getpixel((9, 9)) == pytest.approx((200, 100, 50), abs=4), dialect


def test_a_gif_goes_to_gemini_as_a_jpeg():
    assert jpeg_for(image("GIF"), "gemini").size == (48, 32)


@pytest.mark.parametrize(
    ("mode", "colour", "grey"),
    [
        ("1", 1, 255),
        ("I;16", 0x8000, 128),
        ("I;16B", 0x4040, 64),
        ("I", 50_000, 255),
        ("F", 0.5, 255),
        ("CMYK", (0, 0, 0, 127), 128),
        ("LAB", (137, 128, 128), 128),
        ("RGBA", (0, 0, 0, 0), 255),
    ],
)
def test_a_scan_keeps_its_shade(mode, colour, grey):
    sent = jpeg_for(saved(Image.new(mode, (16, 16), colour).save, "TIFF"))
    assert sent.getpixel((9, 9)) == pytest.approx((grey,) * 3, abs=4)


@pytest.mark.parametrize("image_format", ["TIFF", "AVIF"])
def test_a_photo_is_turned_upright(image_format):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert jpeg_for(image(image_format, exif=exif)).size == (32, 48)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (image("BMP"), "this model does not take images"),
        (image("PNG")[:-40], "this image is damaged"),
        (image("ICO"), "this image is not a PNG, JPEG, GIF, WebP, BMP, TIFF, AVIF or HEIC"),
    ],
    ids=["blind", "damaged", "icon"],
)
def test_the_notice_gives_the_cause(data, cause):
    assert history_for(data, sees=False).notices == [f"a was not sent: {cause}."]
