"""Write PNG sequences that AVAL reads rightly.

FFmpeg starts its count of frames again wherever the pixel format or the dpi changes, and AVAL then takes the
wrong ones.
"""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from aval_continuity.media.convert import Original, original_rgb
from aval_continuity.media.png import decode_png, write_png
from aval_continuity.media.png_chunks import leading_chunks


def can_be_copied(files: Iterable[Path]) -> bool:
    """Whether they have one format and one square dpi, and no camera's tags, which may turn or place them."""
    formats = set()
    for chunks in map(leading_chunks, files):
        density = chunks.get(b"pHYs", b"")
        if density[:4] != density[4:8] or b"eXIf" in chunks:
            return False
        formats.add((chunks[b"IHDR"][8:10], b"tRNS" in chunks, density, chunks.get(b"cICP")))
    return len(formats) == 1


def write_sequence(pictures: Iterable[tuple[Original | Path, Sequence[Path]]]) -> None:
    """Each picture to all of its files: a PNG as it is, and pixels as RGBA at the depth of the deepest."""
    shallow, any_deep = [], False
    for picture, files in pictures:
        if isinstance(picture, Path):
            files[0].parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(picture, files[0])
        else:
            write_png(files[0], picture)
            any_deep |= picture.dtype != np.uint8
            shallow += list(files) * (picture.dtype == np.uint8)
        for file in files[1:]:
            shutil.copyfile(files[0], file)
    for file in shallow * any_deep:
        write_png(file, original_rgb(decode_png(file)).astype(np.uint16) * 257)
