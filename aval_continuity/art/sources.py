"""Put a loop into a project's folder, in a form that AVAL reads."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path

from aval_continuity.art.loop import Loop
from aval_continuity.art.playing import Manner
from aval_continuity.media.convert import Original
from aval_continuity.media.movie import Movie
from aval_continuity.media.png_sequence import can_be_copied, write_sequence
from aval_continuity.project.schema import PngSource, Source


def write_source(
    folder: Path, name: str, loop: Loop, rate: Fraction, holds: Sequence[int], manner: Manner | None = None
) -> Source:
    """Nothing is encoded with loss. `holds` has the frames that each picture lasts."""
    shown = (manner or Manner()).shown(holds)
    is_straight = len(shown) == sum(holds)
    if is_straight and isinstance(loop.clip, Movie) and (movie := loop.clip.retimed(rate, holds)).is_copied:
        return movie.copy_to(folder, name, f"clips/{name}")
    source = PngSource.of_ours(name, f"frames/{name}", range(len(shown)))
    files: list[list[Path]] = [[] for _ in holds]
    for number, picture in enumerate(shown):
        files[picture].append(folder / source.directory / source.file_name(number))
    pictures: Iterable[Path | Original] = loop.pngs if can_be_copied(loop.pngs) else loop.frames()
    write_sequence(zip(pictures, files, strict=True))
    return source
