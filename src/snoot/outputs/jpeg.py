"""Swap the XMP segment of a JPEG, and keep every other byte's meaning."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from snoot.outputs.xmp import XmpError

START = b"\xff\xd8\xff"
_APP0, _APP1, _APP2, _SCAN = 0xE0, 0xE1, 0xE2, 0xDA
_XMP, _EXIF, _MPF = b"http://ns.adobe.com/xap/1.0/\0", b"Exif\0", b"MPF\0"
_MP_ENTRIES = 0xB002
_LONGEST_SEGMENT = 0xFFFF


class Segment(NamedTuple):
    marker: int
    start: int
    end: int

    def holds(self, jpeg: bytes, marker: int, signature: bytes = b"") -> bool:
        return self.marker == marker and jpeg.startswith(signature, self.start + 4)


def read_xmp(jpeg: bytes) -> bytes:
    found = _xmp_segment(jpeg)
    return jpeg[found.start + 4 + len(_XMP) : found.end].rstrip(b"\0")


def with_xmp(jpeg: bytes, packet: bytes) -> bytes:
    length = 2 + len(_XMP) + len(packet)
    if length > _LONGEST_SEGMENT:
        raise XmpError("its XMP is too large to take more keywords")
    segment = struct.pack(">BBH", 0xFF, _APP1, length) + _XMP + packet
    old = _xmp_segment(jpeg)
    edited = bytearray(jpeg)
    for index in (found for found in _segments(jpeg) if found.holds(jpeg, _APP2, _MPF)):
        growth = len(segment) - (old.end - old.start)
        try:
            _shift_pictures(edited, index.start + 4 + len(_MPF), growth, old.start > index.start)
        except struct.error as error:
            raise XmpError("its index of extra pictures is damaged") from error
    edited[old.start : old.end] = segment
    return bytes(edited)


def _segments(jpeg: bytes) -> Iterator[Segment]:
    """The segments before the image data."""
    start = 2
    while True:
        head = jpeg[start : start + 4]
        if len(head) < 4 or head[0] != 0xFF:
            raise XmpError("its JPEG header is damaged")
        if head[1] == _SCAN:
            return
        if head[1] == 0xFF:  # Padding.
            start += 1
            continue
        end = start + 2 + int.from_bytes(head[2:])
        yield Segment(head[1], start, end)
        start = end


def _xmp_segment(jpeg: bytes) -> Segment:
    """The segment, or an empty one where it belongs: after the leading JFIF and EXIF data."""
    place = 2
    for segment in list(_segments(jpeg)):
        if segment.holds(jpeg, _APP1, _XMP):
            return segment
        leads = segment.holds(jpeg, _APP0) or segment.holds(jpeg, _APP1, _EXIF)
        if leads and segment.start == place:
            place = segment.end
    return Segment(_APP1, place, place)


def _shift_pictures(jpeg: bytearray, base: int, growth: int, moved: bool) -> None:
    """Keep a phone's HDR gain map or a camera's preview findable.

    They follow the main picture, at offsets counted from their index at `base`.
    """
    order = "<" if jpeg[base : base + 2] == b"II" else ">"
    directory = base + struct.unpack_from(f"{order}I", jpeg, base + 4)[0]
    for number in range(struct.unpack_from(f"{order}H", jpeg, directory)[0]):
        tag, _, size, place = struct.unpack_from(f"{order}HHII", jpeg, directory + 2 + 12 * number)
        if tag != _MP_ENTRIES:
            continue
        for entry in range(base + place, base + place + size, 16):
            length, offset = struct.unpack_from(f"{order}II", jpeg, entry + 4)
            if offset:
                offset += growth * moved
            elif length:
                length += growth
            struct.pack_into(f"{order}II", jpeg, entry + 4, length, offset)
