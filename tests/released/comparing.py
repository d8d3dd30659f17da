"""Compares what a release answered with what today's code answers, which may have more fields."""

from base64 import b64decode
from io import BytesIO

from PIL import Image, ImageChops, ImageStat

_JPEG = "data:image/jpeg;base64,"


def differences(old, new, is_free=lambda field, holder: False, where=""):
    """A field that `is_free` in the old object must still be there, with any value."""
    if isinstance(old, dict) and isinstance(new, dict):
        for field, value in old.items():
            if field not in new:
                yield f"{where}.{field} is gone"
            elif not is_free(field, old):
                yield from differences(value, new[field], is_free, f"{where}.{field}")
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{where} had {len(old)} items, and has {len(new)}"
        else:
            for index, pair in enumerate(zip(old, new, strict=True)):
                yield from differences(*pair, is_free, f"{where}[{index}]")
    elif old != new and not _look_alike(old, new):
        yield f"{where} was {old!r:.200}, and is {new!r:.200}"


def differences_in_a_request(old, new, where=""):
    """A field added to a message, a setting or a tool would be something that the model was never sent."""
    yield from differences(old, new, where=where)
    for field in ("messages", "settings", "tools"):
        for difference in differences(new.get(field), old[field], where=f"{where}.{field}"):
            if difference.endswith(" is gone"):
                yield f"{difference.removesuffix(' is gone')} is new"


def _look_alike(*values):
    """A converted picture is made again for each request, and its bytes vary with Pillow's version."""
    if not all(isinstance(value, str) and value.startswith(_JPEG) for value in values):
        return False
    old, new = (Image.open(BytesIO(b64decode(value.removeprefix(_JPEG)))) for value in values)
    if (old.size, old.mode, old.getexif()) != (new.size, new.mode, new.getexif()):
        return False
    return max(ImageStat.Stat(ImageChops.difference(old, new)).mean) < 2
