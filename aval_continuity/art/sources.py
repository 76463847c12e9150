"""Put a loop into a project's folder, in a form that AVAL reads."""

import shutil
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path

from aval_continuity.art.loop import Loop
from aval_continuity.media.convert import Original
from aval_continuity.media.png import write_png
from aval_continuity.project.schema import PngSource, Source, VideoSource


def is_kept(loop: Loop, rate: Fraction) -> bool:
    """Whether it is a video that a project at this rate can use as it is."""
    return loop.video is not None and loop.video.rate == rate


def write_source(folder: Path, name: str, loop: Loop, rate: Fraction, holds: Sequence[int]) -> Source:
    """Video and PNG files are copied byte for byte. `holds` has the frames that each picture lasts."""
    if loop.video and is_kept(loop, rate):
        path = f"clips/{name}{loop.video.path.suffix.lower()}"
        (folder / path).parent.mkdir(exist_ok=True)
        shutil.copyfile(loop.video.path, folder / path)
        return VideoSource(name, path, loop.video.timing)
    length = sum(holds)
    source = PngSource(name, f"frames/{name}", "frame-", max(len(str(length)), 4), ".png", 0, length)
    (folder / source.directory).mkdir(parents=True)
    files = (folder / source.directory / source.file_name(number) for number in range(length))
    pictures: Iterable[Path | Original] = loop.pngs or loop.frames()
    for picture, hold in zip(pictures, holds, strict=True):
        first = next(files)
        if isinstance(picture, Path):
            shutil.copyfile(picture, first)
        else:
            write_png(first, picture)
        for _ in range(hold - 1):
            shutil.copyfile(first, next(files))
    return source
