"""What AVAL's compiler demands of a PNG sequence's files, beyond what we do. Only headers are read."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from aval_continuity.media.png_chunks import leading_chunks
from aval_continuity.project.schema import PngSource

_GREY, _RGB = 0, 2
_COLOUR_TYPES = {_GREY: "grey", _RGB: "RGB", 3: "indexed", 4: "grey with alpha", 6: "RGBA"}
_WITH_ALPHA = 4  # added to a colour type
_METRES_AN_INCH = 0.0254


class Encoding(NamedTuple):
    """How FFmpeg will decode a file. `density` is in pixels a metre, across and down."""

    bits: int
    colours: str
    density: tuple[int, int] | None

    @property
    def pixels(self) -> str:
        return f"{self.bits}-bit {self.colours}"


def sequence_objections(folder: Path, source: PngSource) -> Iterator[str]:
    """For a sequence that we can read.

    Where the pixel format or the density changes, FFmpeg starts to count frames again, so AVAL gets others.
    """
    is_link = {entry.name: entry.is_symlink() for entry in os.scandir(folder)}
    names = [source.file_name(frame) for frame in range(source.frame_count)]
    if link := next(filter(is_link.get, names), None):
        yield f"{link} is a symbolic link"
    if misspelt := next((name for name in names if name not in is_link), None):
        yield f"{misspelt} is spelt in another letter case or form on the disk"
    found: dict[Encoding, str] = {}
    for name in names:
        found.setdefault(encoding_of(f"{folder}{os.sep}{name}"), name)
    first = next(iter(found))
    if other := next((e for e in found if e.pixels != first.pixels), None):
        both = f"{found[first]} is {first.pixels}, and {found[other]} is {other.pixels}"
        yield f"it mixes pixel formats, so the wrong frames would be encoded ({both})"
    if other := next((e for e in found if e.density != first.density), None):
        yield f"it mixes resolutions ({found[first]} has {_dpi(first)}, and {found[other]} has {_dpi(other)})"
    elif first.density and first.density[0] != first.density[1]:
        yield f"its pixels are not quite square ({found[first]} has {_dpi(first)})"


def encoding_of(path: str | Path) -> Encoding:
    """A file that stops short is left for the decoder to refuse, if a unit uses it."""
    chunks = leading_chunks(path)
    depth, colour = chunks.get(b"IHDR", b"")[8:10].ljust(2)
    if b"tRNS" in chunks and colour in (_GREY, _RGB):
        colour += _WITH_ALPHA
    stated = chunks.get(b"pHYs")
    density = None if stated is None else (int.from_bytes(stated[:4]), int.from_bytes(stated[4:8]))
    bits = 1 if (depth, colour) == (1, _GREY) else max(depth, 8)
    return Encoding(bits, _COLOUR_TYPES.get(colour, "unknown"), density)


def _dpi(encoding: Encoding) -> str:
    if encoding.density is None:
        return "no dpi"
    return "×".join(f"{side * _METRES_AN_INCH:.6g}" for side in dict.fromkeys(encoding.density)) + " dpi"
