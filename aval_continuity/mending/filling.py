"""Fill the strips that a move leaves bare, from other frames of the same scene."""

from collections.abc import Iterable, Iterator, Set
from typing import Literal, NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import LUMA, Image, Values, largest_change
from aval_continuity.media.convert import Original
from aval_continuity.mending.pixels import (
    as_levels,
    from_premultiplied,
    premultiplied,
    softened,
    top_of,
    within,
)
from aval_continuity.mending.retouch import moved

_AGREES = 0.09  # from 0 to 1, within which a plate shows what the frame does, in another light
_SAME = 0.01  # from 0 to 1, in the mean, within which a plate is not looked for elsewhere
_SHOWS = 0.04  # of alpha
_STILL = 0.5  # pixels
_COARSE, _TRACKED = 96, 320  # pixels a side, of the pictures in which those are judged and found
_CORNERS, _FEWEST = 150, 12

Edge = Literal["top", "bottom", "left", "right"]
_Area = tuple[slice, slice]


class _Plate(NamedTuple):
    """It `shows` some of the canvas. `light` is what it lacks of the frame, and `miss` how much: coarsely."""

    pixels: Original
    shows: Original
    light: Image
    miss: Image

    @classmethod
    def against(cls, own: Image, inner: _Area, pixels: Original, shows: Original) -> "_Plate":
        other = _reduced(pixels[inner], _COARSE)
        light = softened(own - other, 3)
        return cls(pixels, shows, light, softened(largest_change(own, other + light), 1.5))

    @property
    def miss_at_rim(self) -> float:
        return float(np.concatenate([self.miss[[0, -1]].ravel(), self.miss[:, [0, -1]].ravel()]).mean())


def edges_reached(pixels: Original) -> frozenset[Edge]:
    sides: dict[Edge, Original] = {
        "top": pixels[0],
        "bottom": pixels[-1],
        "left": pixels[:, 0],
        "right": pixels[:, -1],
    }
    return frozenset(edge for edge, side in sides.items() if side[:, 3].max() > _SHOWS * top_of(pixels))


def moved_and_filled(
    pixels: Original, matrix: Values, edges: Set[Edge], plates: Iterable[Original]
) -> Original:
    """Along these `edges`, each place is taken from the first plate that has the same scene beside it.

    Where none has, the edge is repeated.
    """
    rows, columns = pixels.shape[:2]
    (left, top), (right, bottom) = (
        np.clip(rounded(matrix @ [*corner, 1]), 0, (columns, rows)).astype(int)
        for rounded, corner in ((np.ceil, (0, 0)), (np.floor, (columns, rows)))
    )
    result = moved(pixels, matrix, repeats=bool(edges))
    if not edges or right <= left or bottom <= top or (right - left, bottom - top) == (columns, rows):
        return result
    bare: dict[Edge, _Area] = {
        "top": np.s_[:top, :],
        "bottom": np.s_[bottom:, :],
        "left": np.s_[top:bottom, :left],
        "right": np.s_[top:bottom, right:],
    }
    for edge in bare.keys() - edges:
        result[bare[edge]] = 0
    strips = [bare[edge] for edge in edges if result[bare[edge]].size]
    for plate in reversed(list(_needed(result, np.s_[top:bottom, left:right], plates))):
        trust = np.exp(-((plate.miss / _AGREES) ** 4))
        down = np.clip((np.arange(rows) - top) * len(trust) // (bottom - top), 0, len(trust) - 1)
        across = np.clip(
            (np.arange(columns) - left) * trust.shape[1] // (right - left), 0, trust.shape[1] - 1
        )
        for strip in strips:
            nearest = np.ix_(down[strip[0]], across[strip[1]])
            own, other = premultiplied(result[strip]), premultiplied(plate.pixels[strip])
            lit = (other + plate.light[nearest] * other[..., 3:]).clip(0, 1)
            share = (trust[nearest] * plate.shows[strip])[..., None]
            result[strip] = from_premultiplied(own + (lit - own) * share, pixels.dtype)
    return result


def _needed(pixels: Original, inner: _Area, plates: Iterable[Original]) -> Iterator[_Plate]:
    """Each as it is, or as the camera would now see it. None is needed after one that fits as it is."""
    own, whole = _reduced(pixels[inner], _COARSE), np.ones(pixels.shape[:2], np.uint8)
    for other in plates:
        ways = [_Plate.against(own, inner, other, whole)]
        if ways[0].miss_at_rim < _SAME:
            yield ways[0]
            return
        if (move := _camera_move(other, pixels)) is not None:
            shows = cv2.warpAffine(whole, move, whole.shape[::-1])
            ways.append(_Plate.against(own, inner, moved(other, move, repeats=True), shows))
        yield min(ways, key=lambda way: way.miss_at_rim)


def _camera_move(first: Original, second: Original) -> Values | None:
    """The similarity that most corners follow (Lucas and Kanade, 1981), in any light. None if they stay."""
    lumas = (_reduced(picture, _TRACKED)[..., :3] @ LUMA for picture in (first, second))
    a, b = (as_levels((each - each.mean()) / (6 * each.std() + 1e-3) + 0.5, np.uint8) for each in lumas)
    corners = cv2.goodFeaturesToTrack(a, _CORNERS, 0.01, len(a) / 16)
    if corners is None or len(corners) < _FEWEST:
        return None
    ends, _, _ = cv2.calcOpticalFlowPyrLK(a, b, corners, corners.copy(), winSize=(15, 15), maxLevel=4)
    scale = len(first) / len(a)
    starts, ends = ((points + 0.5) * scale - 0.5 for points in (corners, ends))
    move, _ = cv2.estimateAffinePartial2D(starts, ends, ransacReprojThreshold=scale)
    is_still = move is None or np.abs((move - np.eye(2, 3)) * [*first.shape[1::-1], 1]).max() < _STILL
    return None if is_still else np.asarray(move, np.float64)


def _reduced(pixels: Original, side: int) -> Image:
    step = max(max(pixels.shape) // (2 * side), 1)
    return within(premultiplied(pixels[::step, ::step]), side)
