"""Changes of exposure and grade: how to apply one, and how to find the one between two pictures."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import cv2
import numpy as np

import aval_kernels
from aval_continuity.features.images import GAMMA, LUMA, Image, Values, straight

Matrix = Literal["BT.709", "BT.601"]

_QUANTILES = np.linspace(0.03, 0.97, 32)
_UNCLIPPED = 0.985
_AXES = np.array([*np.eye(3), *(np.eye(3) - np.roll(np.eye(3), 1, 1)), *(1.5 * np.eye(3) - 0.5)], np.float32)
_HARMONICS = 12  # of a histogram of hues
_STIFFNESS = 1e-5  # what the colours do not settle, such as the hue of grey, stays as it was


def _to_video(luma: Values) -> Values:
    """From red, green and blue to luma and the two colour differences."""
    return np.array([luma, *((np.eye(3)[n] - luma) / (1 - luma[n]) for n in (2, 0))])


_REREAD = np.linalg.solve(_to_video(LUMA.astype(np.float64)), _to_video(np.array([0.299, 0.587, 0.114])))
# What mends video that was encoded with this matrix, and decoded with the other.
MATRICES: dict[Matrix, Values] = {"BT.709": _REREAD, "BT.601": np.linalg.inv(_REREAD)}


class Grade(NamedTuple):
    """On sRGB values v from 0 to 1: `gains ** (1 / 2.2) * v ** gamma + lift`, then `saturation` about luma.

    So `gains` (red, green, blue) multiply linear light. Then `hue` turns red towards green, in degrees. Last
    comes one of `MATRICES`.
    """

    gains: tuple[float, float, float] = (1, 1, 1)
    lift: float = 0
    gamma: float = 1
    saturation: float = 1
    hue: float = 0
    matrix: Matrix | None = None

    def of_colours(self, colours: Image, share: float = 1) -> Image:
        """`colours` is (..., 3), straight. Only `share` of the change is made."""
        graded = np.maximum(colours, 0) ** np.float32(self.gamma**share)
        graded = graded * (np.array(self.gains, np.float32) ** (share / GAMMA)) + np.float32(
            self.lift * share
        )
        kept, turn = self.saturation**share, math.radians(self.hue * share) / math.sqrt(3)
        mixing = cv2.Rodrigues(np.full(3, turn))[0] @ (kept * np.eye(3) + (1 - kept) * LUMA)
        if self.matrix:
            mixing = mixing + share * (MATRICES[self.matrix] @ mixing - mixing)
        return np.asarray((graded @ mixing.T.astype(np.float32)).clip(0, 1), np.float32)

    def apply(self, image: Image, share: float = 1) -> Image:
        return np.dstack([self.of_colours(straight(image), share) * image[..., 3:], image[..., 3]])


def _exposed(stops: Values) -> tuple[float, float, float]:
    red, green, blue = np.exp2(np.broadcast_to(stops, 3)).tolist()
    return red, green, blue


VIDEO_RANGE = Grade(_exposed(np.array(GAMMA * np.log2(255 / 219))), -16 / 219)  # from 16-235 to 0-255
# Kinds of grade, simplest first: how to make one from some numbers that are 0 for no change, and how many.
FAMILIES: dict[str, tuple[Callable[[Values], Grade], int]] = {
    "exposure": (lambda v: Grade(_exposed(v)), 1),
    "saturation": (lambda v: Grade(saturation=float(np.exp(v[0]))), 1),
    "tint": (lambda v: Grade(_exposed(v)), 3),
    "contrast": (lambda v: Grade(_exposed(v[:1]), float(v[1]) / 5), 2),
}


def grades_between(a: Image, b: Image) -> dict[str, Grade]:
    """For each kind of change, the one that best takes the colours `a` to the colours `b`. Simplest first.

    Both are (cells, 3). Quantiles are matched, and not cells, so it does not matter what has moved.
    """
    x, y = (np.quantile(colours.astype(np.float64), _QUANTILES, axis=0) for colours in (a, b))
    weight = (np.maximum(x, y) < _UNCLIPPED) + 1e-3
    ratios = ((x * y * weight).sum(axis=0) + 1e-6) / ((x * x * weight).sum(axis=0) + 1e-6)
    exposure = float(((x * y * weight).sum() + 1e-6) / ((x * x * weight).sum() + 1e-6))
    weight = weight * (np.minimum(x, y) > 1 - _UNCLIPPED) + 1e-3
    slope, lift = _line(x, y, weight)
    power, factor = _line(np.log(x + 0.004), np.log(y + 0.004), weight * (x + 0.004) ** 2)
    chroma = [np.sqrt(np.square(c - (c @ LUMA)[:, None]).mean()) + 1e-4 for c in (a, b)]
    saturation = float(np.clip(chroma[1] / chroma[0], 0.02, 20))
    # Programs differ in what they take for grey, so a change of saturation may shift the exposure too.
    level = float(((b @ LUMA).mean() + 1e-4) / ((a @ LUMA).mean() + 1e-4))
    return {
        "exposure": Grade(_gains([exposure] * 3)),
        "tint": Grade(_gains(ratios)),
        "saturation": Grade(
            _gains([level if abs(level - 1) > 0.01 else 1] * 3), saturation=saturation / level
        ),
        "gamma": Grade(_gains([np.exp(factor)] * 3), gamma=float(np.clip(power, 0.2, 5))),
        "contrast": Grade(_gains([slope] * 3), lift),
        "hue": Grade(hue=_hue_between(a, b)),
    }


def _hue_between(a: Image, b: Image) -> float:
    """In degrees: the turn that best lays one histogram of hues on the other."""
    spectra = []
    for colours in (a, b):
        chroma = colours @ np.exp(2j * np.pi * np.arange(3) / 3)
        bins = np.rint(np.angle(chroma, deg=True)).astype(int) % 360
        spectra.append(np.fft.rfft(np.bincount(bins, np.abs(chroma), 360))[:_HARMONICS])
    return float((np.fft.irfft(spectra[1] * spectra[0].conj(), 360).argmax() + 180) % 360 - 180)


def refined(start: Grade, a: Image, b: Image, *, aligned: bool) -> Grade:
    """Gains, lift, saturation and hue together, by Gauss-Newton.

    If each cell of `a` shows what the same cell of `b` does, they are `aligned`, and that settles most.
    Otherwise quantiles are matched, along several axes of colour.
    """

    def graded(values: Values) -> Grade:
        lift, saturation, hue = values[3:].tolist()
        return Grade(_exposed(values[:3]), lift / 5, start.gamma, math.exp(saturation), 60 * hue)

    def seen(colours: Image) -> Image:
        if aligned:
            return colours.ravel()
        return np.sort(_AXES @ colours.T)[:, (_QUANTILES * len(colours)).astype(int)].ravel()

    values = np.array([*np.log2(start.gains), 5 * start.lift, math.log(start.saturation), start.hue / 60])
    wanted, first = seen(b), values.copy()
    for _ in range(4):
        here, *moved = (seen(graded(values + step).of_colours(a)) for step in (0, *0.02 * np.eye(6)))
        slopes, stiffness = (np.array(moved) - here) / 0.02, _STIFFNESS * len(here)
        pull = slopes @ (here - wanted) + stiffness * (values - first)
        values -= np.linalg.solve(slopes @ slopes.T + stiffness * np.eye(6), pull).clip(-1, 1)
    return graded(values)


def palette(colours: Image) -> Image:
    """The roots of a histogram with soft bins, so that a distance is Hellinger's."""
    image = np.insert(colours.clip(0, 1), 3, 1, axis=1)[None].astype(np.float32)
    shares = aval_kernels.colour_spread(image, LUMA)[0]
    return np.asarray(np.sqrt(shares), np.float32)


def tone_error(a: Image, b: Image) -> float:
    """The RMS gap between two sets of colours, by the quantiles of each channel and of chroma."""

    def quantiles(colours: Image) -> Values:
        chroma = np.sqrt(np.square(colours - (colours @ LUMA)[:, None]).mean(axis=1))
        return np.asarray(np.quantile(np.column_stack([colours, chroma]), _QUANTILES, axis=0), np.float64)

    return float(np.sqrt(np.square(quantiles(a) - quantiles(b)).mean()))


def usual_change(a: Image, b: Image) -> Values:
    """How far most values of each channel move: cell by cell if both have as many, or else by quantiles."""
    if not (len(a) and len(b)):
        return np.zeros(3)
    before, after = (a, b) if len(a) == len(b) else (np.quantile(c, _QUANTILES, axis=0) for c in (a, b))
    return np.asarray(np.median(after - before, axis=0), np.float64)


def unpremultiplied(image: Image) -> Image:
    """For colour that was multiplied by alpha once too often."""
    alpha = image[..., 3:]
    return np.dstack([np.minimum(image[..., :3] / np.maximum(alpha, 0.02), alpha), alpha])


def _gains(ratios: Values | list[float]) -> tuple[float, float, float]:
    red, green, blue = (np.clip(ratios, 0.05, 20) ** GAMMA).tolist()
    return red, green, blue


def _line(x: Values, y: Values, weight: Values) -> tuple[float, float]:
    """The slope and intercept of weighted least squares. With no spread in `x`, the slope is 1."""
    mean_x, mean_y = (float(np.average(values, weights=weight)) for values in (x, y))
    spread, together = (
        np.average((x - mean_x) * other, weights=weight) for other in (x - mean_x, y - mean_y)
    )
    slope = float((together + 1e-5) / (spread + 1e-5))
    return slope, mean_y - slope * mean_x
