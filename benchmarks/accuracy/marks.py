"""How often a plain mark on up to three frames is found, however quick the motion around it.

The main benchmark leaves out damage that is no larger than the motion at its place. But the eye follows a
figure, and sees at once that it has lost its head. These marks share no code with the grammar.
"""

import argparse
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.accuracy.cases import Case, Truth
from benchmarks.accuracy.projects import write_project
from benchmarks.accuracy.runs import add_art_options, reports_of
from benchmarks.accuracy.scoring import fault_row, scored
from benchmarks.timing import print_table
from training.art import library, scenes
from training.art.loops import padded
from training.encoding import some_codec
from training.pictures import Picture, Random, is_opaque, subject_box

_EACH = 4  # marks on one loop
_LONGEST = 32  # frames; a longer loop is played at a lower rate, if one divides it
_PLAIN, _LEAST = 40, 0.012  # levels by which pixels must change; and how many, in squares of the height


class _Spot(NamedTuple):
    """The subject's box and size; and a point well inside it, with the `radius` of a mark."""

    left: int
    top: int
    width: int
    height: int
    x: int
    y: int
    radius: int
    colour: tuple[int, ...]


def _filled(picture: Picture, rows: slice, columns: slice, colour: Sequence[int] | None = None) -> Picture:
    """By default with what lies behind the subject."""
    picture[rows, columns] = colour or (picture[0, 0] if is_opaque(picture) else 0)
    return picture


def _around(middle: int, reach: int) -> slice:
    return slice(max(middle - reach, 0), middle + reach)


def _lettered(picture: Picture, at: _Spot) -> Picture:
    size = max(at.height / 130, 0.25)
    return np.asarray(cv2.putText(picture, "v2 01", (at.left, at.y), 0, size, (255,) * 4), np.uint8)


_MARKS: dict[str, Callable[[Picture, _Spot], Picture]] = {
    "A hole": lambda p, at: _filled(p, _around(at.y, at.radius), _around(at.x, at.radius)),
    "Its top lost": lambda p, at: _filled(p, slice(at.top + round(0.28 * at.height)), slice(None)),
    "One side lost": lambda p, at: _filled(p, slice(None), slice(at.left + round(0.55 * at.width), None)),
    "A blot on it": lambda p, at: np.asarray(cv2.circle(p, (at.x, at.y), at.radius, at.colour, -1), np.uint8),
    "A blot in a corner": lambda p, at: _filled(
        p, slice(2, 2 + at.radius), slice(2, 2 + at.radius), at.colour
    ),
    "A card over it": lambda p, at: _filled(
        p, _around(at.y, at.height // 4), _around(at.x, at.width // 4), at.colour
    ),
    "Lettering": _lettered,
    "A tear": lambda p, at: np.vstack([np.roll(p[: at.y], 2 * at.radius, axis=1), p[at.y :]]),
    "Upside down": lambda p, _: p[::-1].copy(),
}


def _spot(picture: Picture, rng: Random) -> _Spot:
    left, top, width, height = subject_box([picture])
    shown = np.abs(picture.astype(int) - picture[0, 0]).max(axis=2) > _PLAIN
    depth = cv2.distanceTransform(np.pad(shown, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    y, x = rng.choice(np.argwhere(depth >= 0.6 * depth.max())).tolist()
    radius = max(round(max(height, 0.6 * width) * rng.uniform(0.08, 0.16)), 2)
    colour = (*rng.permutation([255, int(rng.integers(256)), 0]).tolist(), 255)
    return _Spot(left, top, width, height, x, y, radius, colour)


def _cases(folder: Path, artwork: library.Artwork, seed: int) -> Iterator[Case]:
    folder.mkdir()
    rng, take = np.random.default_rng([seed, zlib.crc32(artwork.name.encode())]), artwork.takes[0]
    rate = next((k for k in range(1, 13) if len(take) % k == 0 and len(take) <= _LONGEST * k), 1)
    frames, lossy = padded(take[::rate], 0.15), bool(rng.random() < 0.3)
    scene = scenes.staged(scenes.lone_loop(frames), rng, frames[0], opaque=lossy)
    frames, codec = scene.units["a"], some_codec(rng) if lossy else None
    sound = write_project(folder / "sound.json", scene, codec)
    yield Case(artwork.name, "sound", lossy, sound, sound)
    for number, name in enumerate(rng.choice(list(_MARKS), _EACH, replace=False).tolist()):
        first, length = int(rng.integers(len(frames))), min(rng.choice([1, 1, 1, 2, 3]), len(frames) // 4)
        bad, at = [(first + n) % len(frames) for n in range(max(length, 1))], _spot(frames[first], rng)
        marked = scene.with_unit(
            "a", [_MARKS[name](f.copy(), at) if n in bad else f for n, f in enumerate(frames)]
        )
        changed = cv2.absdiff(*(each.shown(("a", first)) for each in (scene, marked))).max(axis=2) > _PLAIN
        if changed.sum() >= _LEAST * max(at.height, 0.6 * at.width) ** 2:
            truth = Truth(name, "burst", ("glitch", "pop"), ("a",), frozenset(("a", n) for n in bad), False)
            path = write_project(folder / f"{number}.json", marked, codec)
            yield Case(artwork.name, name, lossy, path, sound, truth)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_art_options(parser)
    parser.add_argument("--checkout", type=Path, default=Path(), help="of a release to check with")
    options = parser.parse_args()
    art = library.load(options.folders, options.part)[:: options.every]
    art = [each for each in art if not each.is_film and (options.flawed or each.name not in library.FLAWED)]
    with tempfile.TemporaryDirectory() as folder:
        cases = [c for n, each in enumerate(art) for c in _cases(Path(folder, str(n)), each, options.seed)]
        reports = reports_of(cases, options.checkout)
    scores = [scored(case, reports) for case in cases if case.truth]
    groups = {"All": scores} | {name: [s for s in scores if s.case.kind == name] for name in _MARKS}
    rows = [fault_row(name, own) for name, own in groups.items()]
    print_table([f"{len(art)} loops", "Marks", "Noticed", "Named", "Wrong cause"], rows)


if __name__ == "__main__":
    main()
