"""Pairs of signatures: of a seam as it was approved, and as it was made again."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from aval_continuity.measure import pixels
from aval_continuity.measure.seam_signatures import Signer
from aval_continuity.media import Frame
from aval_continuity.results.signature import Signature
from benchmarks.approvals.renders import SIDE, Changes, encoded, noisy, sampled
from training.art.library import Part, load
from training.art.loops import padded
from training.pictures import Frames, Random, flat, over, resized, straight, subject_box

_SPAN = 2 * SIDE + 2
_NOISE = 2  # levels
_LARGE = 3  # times its size, for one sprite in five


class Case(NamedTuple):
    """A change that should lapse comes with a `render`.

    If it is `faint`, it alters the subject by less than the noise through which an approval must hold.
    """

    footage: str
    name: str
    change: str
    render: str | None
    approved: Signature
    now: Signature
    faint: bool = False


def art_cases(folder: Path, part: Part, every: int, seed: int) -> Iterator[Case]:
    """Each loop gives one seam: on a clear canvas, or one time in three on a flat colour."""
    for number, artwork in list(enumerate(load([folder], part)))[::every]:
        rng = np.random.default_rng([seed, number])
        take = artwork.takes[rng.integers(len(artwork.takes))]
        first = int(rng.integers(len(take)))
        frames = [take[(first + at) % len(take)] for at in range(_SPAN)]
        if rng.random() < 0.2:
            frames = [resized(f, f.shape[1] * _LARGE, f.shape[0] * _LARGE) for f in frames]
        frames = padded(frames, 0.15)
        box = subject_box(frames)
        if rng.random() < 1 / 3:
            ground = flat(frames[0], [*rng.integers(0, 256, 3), 255])
            frames = [over(frame, ground) for frame in frames]
        yield from _cases("art", artwork.name, frames, box, rng)


def film_cases(films: Sequence[Path], every: int, seed: int) -> Iterator[Case]:
    """A seam every twelve frames. The subject is taken to be the middle 60% of the picture."""
    for number, film in enumerate(films):
        with av.open(str(film)) as container:
            pictures = (np.asarray(f.to_ndarray(format="rgba"), np.uint8) for f in container.decode(video=0))
            for at, frames in enumerate(iter(lambda: list(islice(pictures, _SPAN)), [])):  # noqa: B023
                if len(frames) == _SPAN and not at % every:
                    height, width = frames[0].shape[:2]
                    box = width // 5, height // 5, 3 * width // 5, 3 * height // 5
                    rng = np.random.default_rng([seed, number, at])
                    yield from _cases("film", f"{film.stem}@{at * _SPAN}", frames, box, rng)


def _cases(
    footage: str, name: str, loop: Frames, box: tuple[int, int, int, int], rng: Random
) -> Iterator[Case]:
    """Each change comes alone, and with a new render, through which it is harder to see."""
    master, crf = loop[1:-1], int(rng.integers(15, 21))
    clean, video = _signed(master), _signed(first := encoded(master, crf, rng))
    for change, approved, frames in (
        ("noise", clean, noisy(master, rng)),
        ("noise on one frame", clean, [*master[:SIDE], *noisy([master[SIDE]], rng), *master[SIDE + 1 :]]),
        ("new seed", _signed(sampled(master, rng)), sampled(master, rng)),
        ("new encode", video, encoded(master, crf, rng)),
        ("encode of the encode", video, encoded(first, crf, rng)),
    ):
        yield Case(footage, name, change, None, approved, _signed(frames))
    for change, frames in Changes(loop, box, rng).all().items():
        if not all(map(np.array_equal, frames, master)):  # a held pose is the same a frame later
            faint = not change.startswith("mark") and _rms_in(box, frames, master) < _NOISE
            for render, approved, now in (
                ("alone", clean, frames),
                ("with noise", clean, noisy(frames, rng)),
                ("with a new encode", video, encoded(frames, crf, rng)),
            ):
                yield Case(footage, name, change, render, approved, _signed(now), faint)


def _rms_in(box: tuple[int, int, int, int], first: Frames, second: Frames) -> float:
    """Of the frame that differs most."""
    x, y, width, height = box
    gaps = (
        np.subtract(a, b, dtype=float)[y : y + height, x : x + width]
        for a, b in zip(first, second, strict=True)
    )
    return max(float(np.sqrt(np.mean(gap**2))) for gap in gaps)


def _signed(frames: Frames) -> Signature:
    sketches = [pixels.sketch(pixels.visible(Frame.from_rgba(straight(frame)))) for frame in frames]
    keys, (height, width) = [("", at) for at in range(len(frames))], frames[0].shape[:2]
    return Signer(lambda key: sketches[key[1]], (width, height)).sign(keys[:SIDE], keys[SIDE:])
