"""Write a small DNG laid out as cameras do it: a thumbnail first, the real pictures below it."""

import struct
from io import BytesIO

import numpy as np

BYTE, TEXT, SHORT, LONG, RATIO = 1, 2, 3, 4, 10
CODES = {BYTE: "B", TEXT: "B", SHORT: "H", LONG: "I", RATIO: "i"}
THUMBNAIL_COLOUR = (255, 0, 255)


def make_dng(photo, preview=None, orientation=1):
    data = bytearray(b"II*\0\0\0\0\0")

    def put(block):
        data.extend(bytes(len(data) % 2) + block)
        return len(data) - len(block)

    def directory(size, pixels, bits, photometric, tags):
        tags = {
            254: (LONG, [int(photometric != 32803)]),
            256: (LONG, [size[0]]),
            257: (LONG, [size[1]]),
            258: (SHORT, bits),
            259: (SHORT, [7 if photometric == 6 else 1]),
            262: (SHORT, [photometric]),
            273: (LONG, [put(pixels)]),
            277: (SHORT, [len(bits)]),
            278: (LONG, [size[1]]),
            279: (LONG, [len(pixels)]),
        } | tags
        table = struct.pack("<H", len(tags))
        for tag, (kind, values) in sorted(tags.items()):
            value = struct.pack(f"<{len(values)}{CODES[kind]}", *values)
            value = value.ljust(4, b"\0") if len(value) <= 4 else struct.pack("<I", put(value))
            table += struct.pack("<HHI", tag, kind, len(values) // (1 + (kind == RATIO))) + value
        return put(table + bytes(4))

    light = (np.asarray(photo) / 255) ** 2.2 * 65535
    rows, columns = np.indices(light.shape[:2])
    mosaic = light[rows, columns, rows % 2 + columns % 2].astype("<u2")
    pattern = {33421: (SHORT, [2, 2]), 33422: (BYTE, [0, 1, 1, 2])}
    below = [directory(photo.size, mosaic.tobytes(), [16], 32803, pattern)]
    if preview:
        preview.save(jpeg := BytesIO(), "JPEG", quality=90)
        below.append(directory(preview.size, jpeg.getvalue(), [8] * 3, 6, {}))
    xyz_to_srgb = (3241, -1537, -499, -969, 1876, 42, 56, -204, 1057)
    camera = {
        271: (TEXT, b"Test\0"),
        272: (TEXT, b"Camera\0"),
        274: (SHORT, [orientation]),
        330: (LONG, below),
        50706: (BYTE, [1, 4, 0, 0]),
        50721: (RATIO, [part for value in xyz_to_srgb for part in (value, 1000)]),
        50728: (RATIO, [1] * 6),
    }
    first = directory((160, 120), bytes(THUMBNAIL_COLOUR) * 160 * 120, [8] * 3, 2, camera)
    data[4:8] = struct.pack("<I", first)
    return bytes(data)
