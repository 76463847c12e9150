"""What can be done to a picture.

Sizes run from those of faults that artists mended (a hop of one pixel, a flicker of eight, a lost shadow) to
the loss of the whole picture.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import Box
from training.pictures import (
    Picture,
    Random,
    alpha_of,
    between,
    flat,
    mixed,
    over,
    premultiplied,
    recoloured,
    resized,
    straight,
    warped,
    within_alpha,
)

Effect = Callable[[Picture, float], Picture]  # by an amount, which is 1 for all of it and may be negative


class Stage(NamedTuple):
    """`box` is the subject's. `sample` is one of the frames, and `stranger` a picture from other art."""

    rng: Random
    box: Box
    sample: Picture
    stranger: Picture

    @property
    def height(self) -> float:
        return max(self.box[3], 0.6 * self.box[2])

    def somewhere(self) -> tuple[float, float]:
        """On the subject, most of the time."""
        x, y, width, height = self.box
        for _ in range(3):
            at = x + width * self.rng.random(), y + height * self.rng.random()
            if self.sample[int(at[1]), int(at[0]), 3] > 100:
                break
        return at

    def signed(self, low: float, high: float) -> float:
        return between(self.rng, low, high) * float(self.rng.choice([-1, 1]))


class Operation(NamedTuple):
    """`code` names it where it is done to a whole picture for long.

    One that is `held_out` is never trained on. One that is `extra` is only trained on: those stand for all
    that has no cause of its own, and the benchmark's cases stay the same as they are added.
    """

    code: str
    weight: float
    make: Callable[[Stage], Effect]
    held_out: bool = False
    extra: bool = False


_SAME, _GREY = np.eye(3), np.tile([0.2126, 0.7152, 0.0722], (3, 1))


def _faded_in(change: Callable[[Picture], Picture]) -> Effect:
    return lambda picture, amount: mixed(picture, change(picture), min(abs(amount), 1))


def _exposure(stage: Stage) -> Effect:
    stops = stage.signed(0.12, 2)
    return lambda p, amount: recoloured(p, _SAME * 2 ** (stops * amount / 2.2))


def _tint(stage: Stage) -> Effect:
    way = stage.rng.normal(size=3)
    way *= between(stage.rng, 0.05, 0.5) / np.linalg.norm(way)
    lift = way * stage.rng.choice([0, 0.3])
    return lambda p, amount: recoloured(p, np.diag(np.exp(way * amount)), lift * amount)


def _saturation(stage: Stage) -> Effect:
    change = stage.rng.uniform(0.25, 1) * stage.rng.choice([-1, -1, 1])
    return lambda p, amount: recoloured(p, _SAME + change * amount * (_SAME - _GREY))


def _contrast(stage: Stage) -> Effect:
    change, pivot = stage.signed(0.1, 0.5), stage.rng.uniform(0.3, 0.7)
    return lambda p, amount: recoloured(p, _SAME * (1 + change * amount), -pivot * change * amount)


def hue_turned(picture: Picture, turns: float) -> Picture:
    return recoloured(picture, cv2.Rodrigues(np.full(3, 2 * np.pi * turns / 3**0.5))[0])


def _hue(stage: Stage) -> Effect:
    turns = stage.signed(0.03, 0.4)
    return lambda p, amount: hue_turned(p, turns * amount)


def _curve(stage: Stage) -> Effect:
    power, levels = stage.signed(0.12, 0.6), np.arange(256) / 255

    def apply(picture: Picture, amount: float) -> Picture:
        table = np.column_stack([*[levels ** np.exp(power * amount)] * 3, levels])
        return premultiplied(
            np.asarray(cv2.LUT(straight(picture), np.rint(255 * table).astype(np.uint8)[:, None]))
        )

    return apply


def _wash(stage: Stage) -> Effect:
    """Towards one colour, as in a flash."""
    share, colour = (
        between(stage.rng, 0.08, 0.9),
        stage.rng.choice(np.array([np.ones(3), stage.rng.random(3)])),
    )
    return lambda p, amount: recoloured(p, _SAME * (1 - share * abs(amount)), colour * share * abs(amount))


def _shift(stage: Stage) -> Effect:
    angle = stage.rng.choice([int(stage.rng.integers(4)), stage.rng.uniform(0, 4)]) * np.pi / 2
    shift = max(between(stage.rng, 0.01, 0.3) * stage.height, 1) * np.array([np.cos(angle), np.sin(angle)])
    digits = stage.rng.choice([0, 3])  # sprites are placed on whole pixels
    return lambda p, amount: warped(p, shift=np.round(shift * amount, digits))


def _nudge(stage: Stage) -> Effect:
    """By one pixel, as when a frame is cut from its sheet a little off."""
    shift = stage.rng.permutation([0, stage.rng.choice([-1, 1])])
    return lambda p, amount: warped(p, shift=shift * np.sign(amount))


def _anchor(stage: Stage) -> tuple[float, float]:
    x, y, width, height = stage.box
    return x + width * stage.rng.uniform(0.4, 0.6), y + height * stage.rng.choice(
        [0.5, 1, stage.rng.random()]
    )


def _zoom(stage: Stage) -> Effect:
    zoom, about = stage.signed(0.012, 0.35), _anchor(stage)
    return lambda p, amount: warped(p, about, zoom=np.exp(zoom * amount))


def _tilt(stage: Stage) -> Effect:
    degrees, about = stage.signed(2, 60), _anchor(stage)
    return lambda p, amount: warped(p, about, degrees=degrees * amount)


def _squash(stage: Stage) -> Effect:
    zoom, about = stage.signed(0.06, 0.4) * stage.rng.permutation([1, -0.5]), _anchor(stage)
    return lambda p, amount: warped(p, about, zoom=np.exp(zoom * amount))


def _mirror(stage: Stage) -> Effect:
    x, y, width, height = stage.box
    zoom = (-1, 1) if stage.rng.random() < 0.7 else (1, -1)
    return _faded_in(lambda p: warped(p, (x + width / 2, y + height / 2), zoom=zoom))


def _blur(stage: Stage) -> Effect:
    sigma = max(between(stage.rng, 0.008, 0.06) * stage.height, 0.7)
    across, down = sigma * stage.rng.permutation([1, stage.rng.choice([1, 1, 0.05])])
    return lambda p, a: np.asarray(
        cv2.GaussianBlur(p, (0, 0), across * abs(a) + 0.01, None, down * abs(a) + 0.01)
    )


def _blocks(stage: Stage) -> Effect:
    side = max(between(stage.rng, 0.04, 0.2) * stage.height, 2)

    def apply(picture: Picture) -> Picture:
        small = resized(picture, *(max(round(each / side), 1) for each in picture.shape[1::-1]))
        return np.asarray(cv2.resize(small, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST))

    return _faded_in(apply)


def grainy(picture: Picture, levels: float, rng: Random) -> Picture:
    """`levels` is the noise's RMS."""
    noise = rng.integers(-100, 101, picture.shape, np.int8)
    noise[..., 3] = 0
    noisy = cv2.addWeighted(picture, 1, noise, levels / 58, 0, dtype=cv2.CV_8U)
    return np.asarray(cv2.min(noisy, alpha_of(picture)), np.uint8)


def _noise(stage: Stage) -> Effect:
    levels = between(stage.rng, 15, 90)
    return lambda p, amount: grainy(p, levels * abs(amount), stage.rng)


def _erase(stage: Stage) -> Effect:
    return _faded_in(np.zeros_like)


def _fill(stage: Stage) -> Effect:
    own = stage.sample[tuple(map(int, stage.somewhere()[::-1]))][:3]
    colour = stage.rng.choice([np.zeros(3), np.full(3, 255), own, *stage.rng.integers(0, 256, (3, 3))])
    paint, opacity = flat(stage.sample, [*colour, 255]), stage.rng.choice([1, 1, stage.rng.uniform(0.25, 1)])
    return _faded_in(lambda p: mixed(p, paint, opacity))


def _stranger(stage: Stage) -> Effect:
    other, covers = resized(stage.stranger, *stage.sample.shape[1::-1]), stage.rng.random() < 0.3
    return _faded_in(lambda p: over(other, p) if covers else other)


def _translucent(stage: Stage) -> Effect:
    share = stage.rng.uniform(0.2, 0.7)
    return lambda p, amount: mixed(p, np.zeros_like(p), share * min(abs(amount), 1))


def _matted(stage: Stage) -> Effect:
    ground = flat(stage.sample, [*[stage.rng.choice([0, 255])] * 3, 255])
    return _faded_in(lambda p: over(p, ground))


def _invert(stage: Stage) -> Effect:
    return _faded_in(lambda p: recoloured(p, -_SAME, 1))


def _comb(stage: Stage) -> Effect:
    pixels = max(round(between(stage.rng, 0.03, 0.15) * stage.height), 2)
    odd = (np.arange(len(stage.sample)) % 2 > 0)[:, None, None]
    return _faded_in(lambda p: np.where(odd, np.roll(p, pixels, axis=1), p))


def _posterise(stage: Stage) -> Effect:
    step = stage.rng.choice([64, 96, 128])
    return _faded_in(lambda p: np.dstack([p[..., :3] // np.uint8(step) * np.uint8(step), p[..., 3]]))


def _ghost(stage: Stage) -> Effect:
    shift = _shift(stage._replace(box=(0, 0, 1, 2 * stage.box[3])))
    return _faded_in(lambda p: mixed(p, shift(p, 1), 0.5))


def _bent(stage: Stage) -> Effect:
    """A shear, a ripple or a bulge."""
    rng, (x, y), reach = stage.rng, _anchor(stage), stage.signed(0.03, 0.25) * stage.height
    down, across = np.indices(stage.sample.shape[:2], np.float32)
    u, v = (across - x) / stage.height, (down - y) / stage.height
    lens = 3 * np.exp(-(u * u + v * v) * between(rng, 4, 30))
    fields = [
        (2 * v, 0 * v),
        (0 * u, 2 * u),
        (np.sin(v * between(rng, 5, 40)) / 2, 0 * v),
        (u * lens, v * lens),
    ]
    right, lower = (np.asarray(reach * part, np.float32) for part in fields[rng.integers(len(fields))])
    return lambda p, a: np.asarray(
        cv2.remap(
            p, across + right * np.float32(a), down + lower * np.float32(a), 1, None, cv2.BORDER_REPLICATE
        )
    )


def _filtered(stage: Stage) -> Effect:
    """Sharpened, embossed, thickened or thinned."""
    rng, side = stage.rng, max(round(between(stage.rng, 0.03, 0.1) * stage.height), 2)
    taps = rng.normal(0, rng.uniform(0.3, 1), (3, 3)).astype(np.float32)
    taps[1, 1] += 1 - taps.sum()
    way, shape = rng.choice([-1, -1, cv2.MORPH_ERODE, cv2.MORPH_DILATE]), np.ones((side, side), np.uint8)

    def apply(picture: Picture) -> Picture:
        found = cv2.filter2D(picture, -1, taps) if way < 0 else cv2.morphologyEx(picture, way, shape)
        return within_alpha(found)

    return _faded_in(apply)


def _channels(stage: Stage) -> Effect:
    """Channels are exchanged or lost."""
    matrix = _SAME[stage.rng.permutation(3)] * (stage.rng.random((3, 1)) < 0.8)
    return _faded_in(lambda p: recoloured(p, matrix))


OPERATIONS = {
    "exposure": Operation("colour", 5, _exposure),
    "tint": Operation("colour", 3, _tint),
    "saturation": Operation("colour", 1.5, _saturation),
    "contrast": Operation("colour", 2, _contrast),
    "hue": Operation("colour", 1, _hue),
    "wash": Operation("colour", 1.5, _wash),
    "shift": Operation("offset", 8, _shift),
    "zoom": Operation("scale", 6, _zoom),
    "tilt": Operation("mismatch", 3, _tilt),
    "mirror": Operation("mismatch", 1.5, _mirror),
    "blur": Operation("mismatch", 3, _blur),
    "blocks": Operation("mismatch", 0.7, _blocks),
    "noise": Operation("mismatch", 1.2, _noise),
    "erase": Operation("mismatch", 4, _erase),
    "fill": Operation("mismatch", 5, _fill),
    "stranger": Operation("mismatch", 2.5, _stranger),
    "translucent": Operation("mismatch", 1, _translucent),
    "matted": Operation("mismatch", 0.4, _matted),
    "dark edges": Operation("colour", 0.6, lambda _: _faded_in(premultiplied)),
    "shadow lost": Operation("mismatch", 0.6, lambda _: _faded_in(lambda p: p * (alpha_of(p) > 200))),
    "bent": Operation("mismatch", 3, _bent, extra=True),
    "filtered": Operation("mismatch", 2, _filtered, extra=True),
    "channels": Operation("colour", 0.8, _channels, extra=True),
    "nudge": Operation("offset", 0, _nudge, extra=True),  # only where a drill asks for it
    "curve": Operation("colour", 2, _curve, held_out=True),
    "squash": Operation("mismatch", 1.5, _squash, held_out=True),
    "invert": Operation("mismatch", 1, _invert, held_out=True),
    "comb": Operation("mismatch", 1.5, _comb, held_out=True),
    "posterise": Operation("mismatch", 1.5, _posterise, held_out=True),
    "ghost": Operation("mismatch", 1.5, _ghost, held_out=True),
}
