"""HEIC, with and without the decoder that an admin may install."""

import base64

import pytest

from conversations.core.metadata.heif import strip_heif
from conversations.formats.files import FileFacts, examine
from tests.formats.samples import iso_media
from tests.formats.test_images_sent import history_for, jpeg_for, url_for
from tests.support.heic import COLOUR, heic_decoder, heic_photo


@pytest.fixture
def photo():
    return heic_photo()


@pytest.fixture
def decoder():
    with heic_decoder():
        yield


def whole(data):
    return f"data:image/heic;base64,{base64.b64encode(strip_heif(data)).decode()}"


def test_with_a_decoder_it_goes_to_any_model_that_sees(photo, decoder):
    sent = jpeg_for(photo)
    assert (sent.size, sent.getpixel((9, 9))) == ((48, 32), pytest.approx(COLOUR, abs=6))
    assert url_for(photo, "gemini") == whole(photo)


def test_with_a_decoder_only_a_whole_one_is_an_image(photo, decoder):
    assert examine(photo) == FileFacts("image", "image/heic")
    cut = examine(photo[: len(photo) * 9 // 10])
    assert (cut.kind, "damaged" in cut.notice) == ("other", True)


def test_with_no_decoder_it_goes_only_to_gemini(photo):
    assert url_for(photo, "gemini") == whole(photo)
    assert "could not be converted" in history_for(photo).notices[0]


@pytest.mark.parametrize("brands", [(b"heic", b"mif1", b"miaf"), (b"mif1", b"mif1", b"heic")])
def test_with_no_decoder_it_is_still_an_image(brands):
    facts = examine(iso_media(*brands))
    assert (facts.kind, facts.media_type) == ("image", "image/heic")
    assert "only Gemini" in facts.notice
