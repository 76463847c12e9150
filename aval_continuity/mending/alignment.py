"""The simplest affine move that takes some pictures to others, though their poses differ a little."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import Image, Values
from aval_continuity.mending.pixels import extent, softened, within

_COARSE, _FINE = 40, 112  # pixels a side
_ITERATIONS = 12
_OUTLIER = 0.1  # from 0 to 1: a difference this large is a limb, and counts half
_LARGEST = 2  # times, by which a picture may have grown or shrunk

_SHIFT = [0, 0, 1, 0, 0, 0], [0, 0, 0, 0, 0, 1]
_WIDER, _TALLER, _TURN = [1, 0, 0, 0, 0, 0], [0, 0, 0, 0, 1, 0], [0, -1, 0, 1, 0, 0]


class _Kind(NamedTuple):
    """`ways` are what may be added to a 2×3 matrix. One with more freedom fits any pose better, so it has
    a `handicap`. It is looked for from each of the `starts`.
    """

    name: str
    ways: Sequence[Sequence[int]]
    handicap: float
    starts: Sequence[Values] = (np.eye(2),)


_TURNS = [
    np.asarray(cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2], float) for degrees in (0, 25, -25, 50, -50)
]
_KINDS = (
    _Kind("moved", _SHIFT, 1),
    _Kind("scaled", (*_SHIFT, [1, 0, 0, 0, 1, 0]), 1.05),
    _Kind("turned", (*_SHIFT, _TURN), 1.1, _TURNS),
    _Kind("stretched", (*_SHIFT, _WIDER, _TALLER), 1.15),
    _Kind("flipped", _SHIFT, 1.15, (np.diag([-1.0, 1]), np.diag([1.0, -1]))),
)


class Alignment(NamedTuple):
    """`matrix` is 3×3, and takes a point to where it belongs. Points count from the pictures' corner."""

    kind: str
    matrix: Values


def aligned(ours: Sequence[Image], theirs: Sequence[Image]) -> Alignment:
    """One move for all of `ours`, each to its like in `theirs`."""
    pivot, radius = extent(np.mean(theirs, axis=0))
    centre, own = extent(np.mean(ours, axis=0))
    coarse, fine = (_Level(ours, theirs, side, pivot) for side in (_COARSE, _FINE))

    def starts(kind: _Kind) -> Iterator[Values]:
        yield np.eye(3)
        for start in kind.starts:
            size = own / radius if kind.name in ("scaled", "stretched") else 1
            yield np.vstack([np.column_stack([start * size, centre - pivot]), [0, 0, 1]])

    rough = [(k, min((coarse.refined(s, k) for s in starts(k)), key=coarse.left)) for k in _KINDS]
    found = [(kind, fine.refined(start, kind)) for kind, start in rough]
    kind, back = min(found, key=lambda each: each[0].handicap * fine.left(each[1]))
    origin = _shifted(pivot + np.divide(ours[0].shape[1::-1], 2))
    return Alignment(kind.name, origin @ np.linalg.inv(origin @ back))


def _shifted(by: Values) -> Values:
    return np.array([[1, 0, by[0]], [0, 1, by[1]], [0, 0, 1]])


class _Level:
    """The pictures at one size. A matrix says where each point is taken from, counted from the `pivot`."""

    def __init__(self, ours: Sequence[Image], theirs: Sequence[Image], side: int, pivot: Values) -> None:
        whole = np.array(ours[0].shape[1::-1])
        self._ours, small = ([softened(within(image, side)) for image in images] for images in (ours, theirs))
        size = np.array(small[0].shape[1::-1])
        self._theirs, self._size = np.array(small), size.tolist()
        self._to_pixels = (
            _shifted(np.full(2, -0.5)) @ np.diag([*size / whole, 1]) @ _shifted(pivot + whole / 2)
        )
        across, down = (
            np.ravel([cv2.Sobel(image, cv2.CV_32F, *order, scale=scale / 8) for image in small])
            for order, scale in zip(((1, 0), (0, 1)), size / whole, strict=True)
        )
        self._busy = np.flatnonzero(np.abs(across) + np.abs(down) > 0.002 * size[0] / whole[0])
        _, row, column, _ = np.unravel_index(self._busy, self._theirs.shape)
        points = np.linalg.inv(self._to_pixels) @ [column, row, np.ones_like(row)]
        self._slopes = np.vstack([across[self._busy] * points, down[self._busy] * points]).astype(np.float32)

    def _differences(self, back: Values) -> Image:
        matrix = (self._to_pixels @ back @ np.linalg.inv(self._to_pixels))[:2]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        moved = [
            cv2.warpAffine(each, matrix, self._size, None, flags, cv2.BORDER_REPLICATE) for each in self._ours
        ]
        return np.ravel(moved - self._theirs)

    def left(self, back: Values) -> float:
        sizes = np.linalg.svd(back[:2, :2], compute_uv=False)
        is_plausible = 1 / _LARGEST < sizes.min() <= sizes.max() < _LARGEST
        return float(np.abs(self._differences(back)).mean()) if is_plausible else np.inf

    def refined(self, back: Values, kind: _Kind) -> Values:
        """Gauss-Newton, by inverse composition (Baker and Matthews, 2004), with Cauchy weights."""
        ways = np.array(kind.ways, np.float32)
        slopes = ways @ self._slopes
        for _ in range(_ITERATIONS):
            misses = self._differences(back)[self._busy]
            weighted = slopes / (1 + np.square(misses / _OUTLIER))
            step = np.linalg.solve(weighted @ slopes.T + 1e-4 * np.eye(len(ways)), weighted @ misses) @ ways
            change = np.vstack([step.reshape(2, 3).clip([-0.1, -0.1, -4], [0.1, 0.1, 4]), [0, 0, 0]])
            back = back @ (np.eye(3) - change + change @ change / 2)  # so that a turn does not grow
            if np.abs(change * [30, 30, 1]).max() < 0.02:
                break
        return back
