from conversations.core.metadata.pieces import Allowance

_PICTURE, _EXTENSION, _END = b",", b"!", b";"
# A frame's timing, the number of loops, and a colour profile.
_KEPT_EXTENSIONS = (b"!\xf9", b"!\xff\x0bNETSCAPE2.0", b"!\xff\x0bANIMEXTS1.0", b"!\xff\x0bICCRGBG1012")


def strip_gif(data: bytes) -> bytes:
    at = 13 + _palette_size(data[10])
    kept, allowance = [data[:at]], Allowance(data)
    while (kind := data[at : at + 1]) not in (_END, b""):
        allowance.step()
        if kind not in (_PICTURE, _EXTENSION):
            at += 1  # Decoders skip such padding too.
            continue
        start = at
        at += 11 + _palette_size(data[at + 9]) if kind == _PICTURE else 2
        while at < len(data) and data[at]:
            allowance.step()
            at += data[at] + 1
        at += 1
        if kind == _PICTURE or data.startswith(_KEPT_EXTENSIONS, start):
            kept.append(data[start:at])
    return b"".join([*kept, _END])


def _palette_size(flags: int) -> int:
    return 3 * 2 ** ((flags & 7) + 1) if flags & 0x80 else 0
