"""Whether a file stops before its own structure says that it should.

Decoders play what is there and say nothing, so the lengths that a container states are followed to its end.
"""

import mmap
import re
from collections.abc import Callable
from pathlib import Path

from aval_continuity.errors import MediaError
from aval_continuity.media.reader import read_start

Content = bytes | mmap.mmap

_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"mfra", b"sidx", b"free", b"skip", b"wide", b"uuid", b"meta")
_SEGMENT = b"\x18\x53\x80\x67"


def require_whole(path: Path) -> None:
    """Raises `MediaError`. Bytes after a proper end do not count, and other formats are let through."""
    start = read_start(path, 64)
    for signature, is_whole in _FORMATS.items():
        if re.match(signature, start, re.DOTALL):
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                if not is_whole(content):
                    raise MediaError(path, "this file is cut short. Export or copy it again.")


def gif_body(content: Content) -> int:
    """Where a GIF's blocks begin."""
    return 13 + _palette_bytes(content[10:11])


def _palette_bytes(flags: bytes) -> int:
    bits = int.from_bytes(flags)
    return 6 << (bits & 7) if bits & 128 else 0


def _whole_gif(content: Content) -> bool:
    at = gif_body(content)
    while (kind := content[at : at + 1]) not in (b"", b";"):
        if kind in b"!,":
            at += 2 if kind == b"!" else 11 + _palette_bytes(content[at + 9 : at + 10])
            while at < len(content) and content[at]:
                at += content[at] + 1
        at += 1
    return kind == b";"


def whole_png(content: Content) -> bool:
    at = 8
    while at < len(content) and content[at + 4 : at + 8] != b"IEND":
        at += 12 + int.from_bytes(content[at : at + 4])
    return at + 12 <= len(content)


def _whole_webp(content: Content) -> bool:
    return 8 + int.from_bytes(content[4:8], "little") <= len(content)


def _whole_movie(content: Content) -> bool:
    at = 0
    while content[at + 4 : at + 8] in _BOXES:
        size = int.from_bytes(content[at : at + 4])
        if size == 0:  # the box takes the rest of the file
            return True
        at += max(int.from_bytes(content[at + 8 : at + 16]), 16) if size == 1 else size
    # What is left may be a maker's own trailer, unless it is too short even to have a name.
    return at == len(content) or at + 8 <= len(content)


def _whole_matroska(content: Content) -> bool:
    """A recorder that cannot seek back leaves the sizes of the outer elements open. Those are entered."""
    at = 0
    while at < len(content):
        name = content[at : at + 9 - content[at].bit_length()]
        if (at := at + len(name)) >= len(content):
            return False
        width = 9 - content[at].bit_length()
        unknown = (1 << 7 * width) - 1
        size = int.from_bytes(content[at : at + width]) & unknown
        at += width + size * (size != unknown)
        if name == _SEGMENT and size != unknown:
            break
    return at <= len(content)


_FORMATS: dict[bytes, Callable[[Content], bool]] = {
    rb"GIF8": _whole_gif,
    rb"\x89PNG": whole_png,
    rb"RIFF....WEBP": _whole_webp,
    rb"....(ftyp|moov|mdat|wide|free)": _whole_movie,
    rb"\x1a\x45\xdf\xa3": _whole_matroska,
}
