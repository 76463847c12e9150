"""Whether all that changes in a step is noise, judged on pictures of the size that they were encoded."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

import aval_kernels
from aval_continuity.features.images import LUMA, Box, Image
from aval_continuity.features.subject_grid import scattered
from aval_continuity.thresholds import Threshold

Picture = NDArray[np.uint8]  # premultiplied RGBA
Blocks = NDArray[np.bool_]
Step = tuple[Picture, Picture]

_BLOCK = 8  # pixels: a codec's own unit of noise
_CELL = 4  # pixels, of `aval_kernels.change_by_cell`
_BLUR = 1  # cells, for an encoding without noise
_TILE, _TILES = 8, (5, 5)  # blocks a side, and so many of those stand for a picture that has more
_RIM = 3  # pixels, that the blur reaches by which detail is measured
_BEYOND = Threshold(1.5, "times a block's change in the steps beside, from which it is renewed")
_WIDESPREAD = Threshold(0.15, "of the blocks that have any detail")
_STAYS_PUT = Threshold(0.6, "pixels that nearly all the renewed blocks may move, beyond the steps beside")
_OUTLASTS = Threshold(0.6, "of the change, that may outlast the blur")
_DRIFT = Threshold(2, "levels RMS that may outlast the blur anyhow: a codec rounds flat colours", "geometry")
_CAST = Threshold(2, "levels by which the mean colour, or the mean alpha, may change")
SHARPER = Threshold(1.25, "times as much fine detail on one side as on the other")
_LOUDEST = Threshold(30, "levels RMS of noise; thin lines that jump are mended by a blur too", "geometry")
_SPOT = Threshold(3, "times the noise, that the change in any one place may be after the blur")


class Renewal(NamedTuple):
    """`box` holds the renewed blocks, in pixels. The others are RMS levels.

    `levels` is the change in all that is not transparent, and `beside` the same in the steps beside.
    `within` is the change in the renewed blocks alone. `size` is the picture's width and height.
    """

    box: Box
    levels: float
    beside: float
    within: float
    size: tuple[int, int]

    @property
    def is_plain(self) -> bool:
        return self.levels > self.beside


class _Change(NamedTuple):
    """In levels: the RMS in each block, as it is and after the blur; and the sum over each channel."""

    sharp: Image
    blurred: Image
    totals: tuple[float, ...]


def renewal_in(step: Step, beside: Sequence[Step]) -> Renewal | None:
    """None unless much of the picture changes anew, stays where it is, and is mended by a blur."""
    height, width = step[0].shape[:2]
    step, *beside = ((_in_whole_blocks(a), _in_whole_blocks(b)) for a, b in (step, *beside))
    change, others = _change(*step), [_change(*other) for other in beside]
    usual = np.max([np.zeros_like(change.sharp), *(other.sharp for other in others)], axis=0)
    renewed = change.sharp > np.maximum(_BEYOND * usual, 0.5)
    if not (renewed.any() and _is_widespread(renewed, step[0])):
        return None
    noise = _rms(change.sharp[renewed])
    if noise > _LOUDEST:
        return None
    usual_left = np.max([np.zeros_like(usual), *(other.blurred for other in others)], axis=0)
    new = np.maximum(change.blurred - _BEYOND * cv2.dilate(usual_left, np.ones((3, 3), np.uint8)), 0)
    # What the motion beside excuses is left out of both, or it would count as mended by the blur.
    unexcused = change.sharp * new / (change.blurred + 1e-6)
    outlasts = _rms(new[renewed]) > max(_OUTLASTS * _rms(unexcused[renewed]), _DRIFT)
    if outlasts or new.max() > _SPOT * max(noise, _DRIFT):
        return None
    cover = _by_block(cv2.extractChannel(step[0], 3), _BLOCK) / 255
    if max(map(abs, change.totals)) > _CAST * max(float(cover.sum()) * _BLOCK**2, 1):  # noise has no mean
        return None
    if not _stays(step, beside, renewed):
        return None
    x, y, columns, rows = (side * _BLOCK for side in cv2.boundingRect(renewed.view(np.uint8)))
    box, shown = (x, y, min(columns, width - x), min(rows, height - y)), renewed | (cover > 0.5)
    return Renewal(box, _rms(change.sharp[shown]), _rms(usual[shown]), noise, (width, height))


def _in_whole_blocks(picture: Picture) -> Picture:
    down, across = (-side % _BLOCK for side in picture.shape[:2])
    return np.pad(picture, ((0, down), (0, across), (0, 0)), "edge") if down or across else picture


def _change(before: Picture, after: Picture) -> _Change:
    means, squares = aval_kernels.change_by_cell(before, after)
    totals = tuple(total * _CELL**2 for total in cv2.sumElems(means))
    return _Change(_root(squares), _root(np.square(cv2.GaussianBlur(means, (7, 7), _BLUR))), totals)


def _root(squares: Image) -> Image:
    """From the mean squares in cells to the RMS in blocks: of colour, or of alpha where that is more."""
    red, green, blue, alpha = cv2.split(_by_block(squares, _BLOCK // _CELL))
    return np.asarray(np.sqrt(np.maximum((red + green + blue) / 3, alpha)), np.float32)


def _by_block(values: NDArray[Any], side: int) -> Image:
    return np.asarray(
        cv2.resize(values, None, fx=1 / side, fy=1 / side, interpolation=cv2.INTER_AREA), np.float32
    )


def _rms(values: Image) -> float:
    return float(np.sqrt(np.square(values).mean()))


def _is_widespread(renewed: Blocks, picture: Picture) -> bool:
    if renewed.mean() >= _WIDESPREAD:
        return True
    soft = cv2.convertScaleAbs(cv2.GaussianBlur(_by_block(picture, _CELL), (7, 7), _BLUR))
    detail = _change(np.asarray(cv2.resize(soft, picture.shape[1::-1]), np.uint8), picture).sharp
    return bool(renewed.sum() >= _WIDESPREAD * (renewed | (detail > 1)).sum())


def _stays(step: Step, beside: Sequence[Step], renewed: Blocks) -> bool:
    """Whether the picture keeps about as much detail as it had, and moves no more than it does beside."""
    tiles = _tiles(renewed)
    scale = 2 if tiles else 1  # flow at half size is four times as quick, and within a tenth of a pixel

    def sample(picture: Picture) -> Image:
        return _mosaic(picture, tiles, _BLOCK).astype(np.float32)

    def travel(step: Step) -> float:
        """How far nearly all of the renewed blocks move, in pixels (Farnebäck, 2003)."""
        first, second = (_by_block(cv2.transform(sample(p), np.append(LUMA, 1)[None]), scale) for p in step)
        field = cv2.calcOpticalFlowFarneback(
            first, second, np.empty(0), 0.5, 3, 20 // scale + 1, 3, 5, 1.1, 0
        )
        squares = _by_block(np.square(field[..., 0]) + np.square(field[..., 1]), _BLOCK // scale)
        return scale * float(np.sqrt(np.quantile(squares[_mosaic(renewed, tiles, 1)], 0.9)))

    def detail(picture: Picture) -> float:
        """Not at the rims of tiles, whose own edges no blur would soften."""
        image = sample(picture)
        down, across = ((np.arange(side) + _RIM) % (_TILE * _BLOCK) >= 2 * _RIM for side in image.shape[:2])
        within = np.outer(down, across).view(np.uint8) if tiles else None
        return cv2.norm(image, cv2.GaussianBlur(image, (2 * _RIM + 1,) * 2, 1), cv2.NORM_L2, within)

    details = sorted(map(detail, step))
    if details[1] > SHARPER * details[0]:
        return False
    excess = travel(step) - _STAYS_PUT
    return excess <= 0 or any(travel(other) >= excess for other in beside)


def _tiles(renewed: Blocks) -> list[tuple[int, int]]:
    """The corners of tiles around blocks that are spread through the renewed ones.

    A small picture needs none.
    """
    if renewed.size <= _TILE**2 * _TILES[0] * _TILES[1] or min(renewed.shape) < _TILE:
        return []
    middles = np.argwhere(renewed)[list(scattered(range(renewed.sum()), _TILES[0] * _TILES[1]))]
    corners = (middles - _TILE // 2).clip(0, np.subtract(renewed.shape, _TILE))
    return [(y, x) for y, x in np.resize(corners, (_TILES[0] * _TILES[1], 2)).tolist()]


def _mosaic(array: NDArray[Any], tiles: Sequence[tuple[int, int]], block: int) -> NDArray[Any]:
    """`block` is a block's side in the array."""
    pieces = [array[y * block : (y + _TILE) * block, x * block : (x + _TILE) * block] for y, x in tiles]
    rows = [np.hstack(pieces[at : at + _TILES[0]]) for at in range(0, len(pieces), _TILES[0])]
    return np.vstack(rows) if rows else array
