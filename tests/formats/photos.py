"""Pictures that say where they were taken, in every place that their format has."""

import struct
from io import BytesIO

from PIL import Image, ImageCms, ImageOps, ImageSequence
from PIL.PngImagePlugin import PngInfo

from tests.formats.samples import saved

PLACE = b"12 Hazel Lane"
XMP = b"<x:xmpmeta xmlns:x='adobe:ns:meta/'>" + PLACE + b"</x:xmpmeta>"
GPS, ORIENTATION, DESCRIPTION = 0x8825, 0x0112, 0x010E


def red_for_green() -> bytes:
    """A colour profile that cannot be dropped unnoticed."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return srgb.replace(b"rXYZ", b"#XYZ").replace(b"gXYZ", b"rXYZ").replace(b"#XYZ", b"gXYZ")


def picture(mode="RGB", size=(48, 32)):
    bands = [Image.linear_gradient("L"), Image.radial_gradient("L"), Image.linear_gradient("L").rotate(90)]
    return Image.merge("RGBA", [*bands, bands[1]]).resize(size).convert(mode)


def exif():
    tags = Image.Exif()
    tags.update(
        {ORIENTATION: 6, DESCRIPTION: PLACE.decode(), GPS: {2: (51.0, 30.0, 7.0), 18: PLACE.decode()}}
    )
    return tags.tobytes()


def photo(image_format="JPEG", mode="RGB", size=(48, 32), moves=False, **options) -> bytes:
    if moves:
        options |= {"save_all": True, "append_images": [picture().rotate(180)]}
    texts = PngInfo()
    texts.add_text("Location", PLACE)
    texts.add_itxt("XML:com.adobe.xmp", XMP)
    texts.add(b"prVt", PLACE, after_idat=True)
    given = {"exif": exif(), "xmp": XMP, "comment": PLACE, "pnginfo": texts, "icc_profile": red_for_green()}
    data = saved(picture(mode, size).save, image_format, **given | options)
    if image_format == "JPEG":
        thumbnail = saved(picture(size=(8, 8)).save, "JPEG", comment=PLACE)
        segments = {0xED: b"Photoshop 3.0\0" + PLACE, 0xE0: b"JFXX\0\x10" + thumbnail}
        extra = b"".join(
            struct.pack(">BBH", 0xFF, key, len(body) + 2) + body for key, body in segments.items()
        )
        data = data[:2] + extra + data[2:] + thumbnail
    return data + PLACE


def as_seen(data):
    """Each frame, upright, with its colour profile."""
    with Image.open(BytesIO(data)) as image:
        frames = [image] if image.format == "MPO" else ImageSequence.Iterator(image)
        upright = [ImageOps.exif_transpose(frame).convert("RGBA") for frame in frames]
    return [(frame.size, frame.tobytes(), frame.info.get("icc_profile")) for frame in upright]
