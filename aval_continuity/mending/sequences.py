"""New PNG sequences beside a project's copy, in a form that AVAL reads rightly."""

import re
import shutil
from collections.abc import Iterable
from itertools import count
from pathlib import Path

import numpy as np

from aval_continuity.media.aval_sequence import encoding_of, sequence_objections
from aval_continuity.media.convert import Original, original_rgb
from aval_continuity.media.png import decode_png, write_png
from aval_continuity.project import Project
from aval_continuity.project.schema import PngSource

FOLDER = "fixed"
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|\Z)")  # no folder on Windows may be named so


def save_sequence(project: Project, name: str, length: int, pictures: Iterable[Path | Original]) -> PngSource:
    """In a new folder. Files are copied byte for byte, unless that would mix pixel formats or resolutions."""
    stem, root = "frames-" * bool(_DEVICE.match(name)) + name[:44].rstrip("."), project.path.parent
    names = (stem + f"-{number}" * (number > 1) for number in count(1))
    free = next(
        n for n in names if not (root / FOLDER / n).exists() and f"{FOLDER}.{n}" not in project.sources
    )
    source = PngSource(
        f"{FOLDER}.{free}", f"{FOLDER}/{free}", "frame-", max(len(str(length)), 4), ".png", 0, length
    )
    (folder := root / source.directory).mkdir(parents=True)
    files = [folder / source.file_name(number) for number in range(length)]
    for file, picture in zip(files, pictures, strict=True):
        if isinstance(picture, Path):
            shutil.copyfile(picture, file)
        else:
            write_png(file, picture)
    if any(sequence_objections(folder, source)):
        _make_alike(files)
    return source


def _make_alike(files: list[Path]) -> None:
    """RGBA with no dpi, at the depth of the deepest. No pixel changes."""
    is_deep = any(encoding_of(file).bits > 8 for file in files)
    for file in files:
        pixels = original_rgb(decode_png(file))
        write_png(file, pixels.astype(np.uint16) * 257 if is_deep and pixels.dtype == np.uint8 else pixels)
