"""The frames that play up to a seam and on from it, and how far apart their pictures are."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from aval_continuity.measure.plan import REACH, SAMPLES
from aval_continuity.project import Seam
from aval_continuity.results import Region
from aval_continuity.verdict.lazy import lazy
from aval_continuity.verdict.stage import Images, Stage, blurred

Distances = NDArray[np.float64]

FINE, COARSE = 0.015, 0.06  # blur, as a share of the subject's height
STILL = 0.0006  # RMS on the `seen` scale; less change than this is no motion

_HELD = 0.25  # a step this small, beside the motion on both sides of it, repeats a picture


class Passage:
    """Frames are positions in `keys`, listed outwards from the seam.

    `before[0]` is shown, then `after[0]`. `ahead` is what the source would have shown next, and `behind`
    what leads into the target's first frame; a loop's own seam has neither.
    """

    def __init__(self, seam: Seam, stage: Stage, *, whole: bool = False) -> None:
        """With `whole`, it reaches through each unit that has all its frames sketched."""
        self.seam, self.stage = seam, stage
        other = seam.kind != "loop"
        source, target = (
            max(REACH, point.unit.length - 1) if whole and point.unit.length <= SAMPLES else REACH
            for point in (seam.origin, seam.entry)
        )
        runs = [
            seam.origin.run(-source, 0, wrap=other)[::-1],
            seam.entry.run(0, target, wrap=other),
            seam.origin.run(1, source, wrap=other),
            seam.entry.run(-target, -1, wrap=other)[::-1],
        ]
        self.keys = sorted({key for run in runs for key in run})
        self.before, self.after, self.ahead, self.behind = (
            [self.keys.index(key) for key in run] for run in runs
        )
        self.heeded: NDArray[np.bool_] | None = None  # the cells that count, if not all do

    def seen(self, sigma: float = 0, frames: Sequence[int] | None = None) -> Images:
        keys = self.keys if frames is None else [self.keys[frame] for frame in frames]
        if self.heeded is None:
            return self.stage.seen(keys, sigma)
        images = self.stage.seen(keys) * self.heeded[..., None]
        return np.array([blurred(image, sigma) for image in images]) if sigma else images

    @property
    def is_whole_loop(self) -> bool:
        """Whether this is a loop's own seam, with every step of the loop in sight."""
        return self.seam.kind == "loop" and len(self.keys) == self.seam.origin.unit.length

    @lazy
    def fine(self) -> Distances:
        return distances(self.seen(max(FINE * self.stage.height, 0.7)))

    @lazy
    def coarse(self) -> Distances:
        """Blurred, a difference keeps growing with the distance moved; sharp, it soon levels off."""
        return distances(self.seen(max(COARSE * self.stage.height, 1.2)))

    def motion(self, a: int, b: int) -> float:
        """The part of a change that stands above the rest: noise is spread thinly, but motion gathers."""
        change = np.abs(np.subtract(*self.seen(0.7, [a, b]))).ravel()
        above = np.maximum(change - 2 * np.sqrt(change @ change / change.size), 0)
        return float(np.sqrt(above @ above / above.size) + 0.05 * change.mean())

    @lazy
    def travel(self) -> Distances:
        """How far the subject's centre moves between each two frames, in subject heights."""
        cover = self.stage.cover(self.keys) * (1 if self.heeded is None else self.heeded) + 1e-9
        profiles = cover.sum(axis=1), cover.sum(axis=2)
        x, y = (p @ np.arange(p.shape[1]) / p.sum(axis=1) / self.stage.height for p in profiles)
        return np.asarray(np.hypot(x[:, None] - x, y[:, None] - y), np.float64)

    @lazy
    def poses(self) -> tuple[list[int], list[int]]:
        """`before` and `after`, with each held picture counted once."""
        return self._distinct(self.before), self._distinct(self.after)

    @lazy
    def steps(self) -> list[tuple[int, int]]:
        """The ordinary changes of pose around the seam, in playing order within each pair."""
        before, after = self.poses
        return sorted({*((b, a) for a, b in pairwise(before)), *pairwise(after)})

    def without(self, region: Region) -> "Passage":
        """The same, blind to a region of the canvas."""
        other, stage = Passage(self.seam, self.stage), self.stage
        x, y = (region.x - stage.left) // stage.cell, (region.y - stage.top) // stage.cell
        rows, columns = region.height // stage.cell + 2, region.width // stage.cell + 2
        other.heeded = np.ones((stage.rows, stage.columns), bool)
        other.heeded[max(y - 2, 0) : y + rows, max(x - 2, 0) : x + columns] = False
        return other

    def holds(self, run: Sequence[int]) -> list[bool]:
        """For each step of a run, whether it repeats a picture. The slowest step of an ease does not."""
        sizes = [self.fine[pair] for pair in pairwise(run)]
        held = []
        for index, size in enumerate(sizes):
            sides = sizes[max(index - 3, 0) : index], sizes[index + 1 : index + 4]
            around = min((max(side) for side in sides if side), default=0)
            slow = sum(
                size / _HELD > other > size * 1.7 for side in (sides[0][-1:], sides[1][:1]) for other in side
            )
            held.append(bool(size < STILL / 4 or (size < _HELD * around and not slow)))
        return held

    def _distinct(self, run: Sequence[int]) -> list[int]:
        return [run[0], *(frame for frame, held in zip(run[1:], self.holds(run), strict=True) if not held)]


def distances(images: Images) -> Distances:
    """The RMS difference of every pair."""
    flat = images.reshape(len(images), -1)
    flat = flat - flat[0]  # small numbers, so that little is lost to rounding
    products = (flat @ flat.T).astype(np.float64) / flat.shape[1]
    own = np.diag(products)
    return np.asarray(np.sqrt(np.maximum(own[:, None] + own - 2 * products, 0)), np.float64)
