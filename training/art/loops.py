"""Other sound loops made from a sound one, as another artist might have made it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from aval_continuity.features.images import Values
from training.art import drawn
from training.art.library import Artwork
from training.damage.operations import OPERATIONS, Stage, hue_turned
from training.pictures import (
    Frames,
    Picture,
    Random,
    between,
    flat,
    is_opaque,
    mixed,
    pick,
    recoloured,
    subject_box,
    warped,
)

_SHORTEST, _SMOOTH = 4, 24  # frames; a take as long as the second may be played at any speed
_AMPLE = 64  # frames, for a loop of any speed
FLUID = 14  # frames, from which a loop is motion, and not a row of poses


@dataclass(frozen=True)
class Footage:
    """`at` gives the picture at a time in frames. It repeats every `length` of them, unless it is a film.

    If it is `smooth`, any time will do.
    """

    at: Callable[[float], Picture]
    length: int
    is_film: bool = False
    smooth: bool = False


def padded(frames: Frames, margin: float) -> Frames:
    """Sprites are cut tight. This leaves room to move them, on a canvas of even size."""
    height, width = frames[0].shape[:2]
    if is_opaque(frames[0]):
        return [np.ascontiguousarray(frame[: height // 2 * 2, : width // 2 * 2]) for frame in frames]
    room = round(margin * height)
    sides = room, room + height % 2, room, room + width % 2
    return [np.asarray(cv2.copyMakeBorder(frame, *sides, cv2.BORDER_CONSTANT), np.uint8) for frame in frames]


def footage_of(artwork: Artwork, rng: Random) -> Footage:
    """One of its takes, with room to move."""
    frames = artwork.takes[rng.integers(len(artwork.takes))]
    shown = cache(lambda index: padded([frames[0], frames[index % len(frames)]], 0.15)[1])

    def at(time: float) -> Picture:
        index, part = divmod(round(time * 64), 64)
        return mixed(shown(index), shown(index + 1), part / 64) if part else shown(index)

    return Footage(at, len(frames), artwork.is_film, artwork.is_film or len(frames) >= _SMOOTH)


def cycle_of(footage: Footage, rng: Random, longest: int) -> Frames:
    """One plain loop, at some frame rate. A film plays there and back, or dissolves into its own start."""
    at, length = footage.at, footage.length
    if footage.is_film:
        frames = int(rng.integers(12, min(longest, 2 * length - 2) + 1))
        if rng.random() < 0.3 and frames * 1.5 + 1 < length:
            first, fade = (
                int(rng.integers(length - int(frames * 1.5 + 0.5))),
                int(frames * rng.uniform(0.25, 0.5)),
            )
            ends = [mixed(at(first + frames + n), at(first + n), (n + 1) / (fade + 1)) for n in range(fade)]
            return ends + [at(first + n) for n in range(fade, frames)]
        reach, swing = min(frames * between(rng, 0.15, 0.6), length - 1), drawn.wave(rng)
        start = rng.uniform(0, length - 1 - reach)
        return [at(start + reach * swing(n / frames)) for n in range(frames)]
    if footage.smooth and rng.random() < (
        0.15 if length < _SMOOTH else 0.25
    ):  # a few key poses, unevenly spaced
        frames = int(rng.integers(5, 13))
        times = (np.arange(frames) + rng.uniform(-0.2, 0.2, frames) + frames * rng.random()) * length / frames
        return [at(round(time)) for time in times.tolist()]
    if footage.smooth and rng.random() < 0.15:
        frames, slack = min(length, longest), rng.uniform(0.5, 1)
        times = (np.arange(frames) + rng.choice([0, 0.5, rng.random()])) / frames
        return [at(length * (t - slack * np.sin(2 * np.pi * t) / (2 * np.pi))) for t in times.tolist()]
    longest = max(longest, min(length // 2, _AMPLE))  # too few frames make a leap of any quick motion
    counts = [
        length // k for k in range(1, length) if length % k == 0 and _SHORTEST <= length // k <= longest
    ]
    counts += [n for n in range(6, longest + 1, 5) if 4 * n <= length]  # where rounding hardly shows
    if not counts:
        return [at(length * n / longest) for n in range(longest)]
    weights = np.minimum(counts, max(length / 3, 12)) ** 2.5
    frames, first = (
        rng.choice(counts, p=weights / weights.sum()),
        int(rng.integers(length)) * (rng.random() < 0.3),
    )
    return [at(first + n * length // frames) for n in range(frames)]


def through_a_fade(film: Footage, rng: Random) -> Frames:
    """It comes round through black or white."""
    frames, level = int(rng.integers(16, min(film.length, 56))), int(rng.choice([0, 0, 255]))
    first, fade, ground = (
        int(rng.integers(film.length - frames)),
        rng.uniform(3, frames / 3),
        flat(film.at(0), [level] * 3 + [255]),
    )
    return [
        mixed(ground, film.at(first + n), min((n + 0.5) / fade, (frames - n - 0.3) / fade, 1))
        for n in range(frames)
    ]


def varied(frames: Frames, rng: Random, stranger: Picture, longest: int) -> Frames:
    """With an effect that comes and goes, with other timing, and started somewhere else; or not."""
    if rng.random() < 0.2:
        frames = _with_effect(frames, Stage(rng, subject_box(frames), frames[0], stranger))
    if len(frames) <= 16 and rng.random() < 0.25:
        frames = as_drawn_by_hand(frames, rng)
    if rng.random() < 0.6:
        steps = steps_of(frames)
        # A picture that is held across the seam is a fault, unless all of them are held.
        first = int(
            rng.choice(np.flatnonzero(steps >= 0.1 * np.minimum(np.roll(steps, 1), np.roll(steps, -1))))
        )
        frames = frames[first:] + frames[:first]
    order = _timing(frames, rng)
    return [frames[at] for at in order] if _SHORTEST <= len(order) <= longest else frames


def as_drawn_by_hand(frames: Frames, rng: Random) -> Frames:
    """Each frame is a little out of true, in a way of its own, by less than the subject moves."""
    rows, columns = frames[0].shape[:2]
    steps = steps_of(frames)
    one_pixel = cv2.norm(frames[0][1:], frames[0][:-1]) + 1
    pixels = min(float(np.median(steps)) / one_pixel * rng.uniform(0.2, 0.8), 0.04 * rows)
    y, x = np.indices((rows, columns), np.float32)
    found = []
    for frame in frames:
        field = rng.normal(0, pixels * between(rng, 0.5, 1.6), (5, 5, 2)).astype(np.float32)
        field = np.asarray(cv2.resize(field, (columns, rows)), np.float32)
        found.append(
            np.asarray(
                cv2.remap(frame, x + field[..., 0], y + field[..., 1], 1, None, cv2.BORDER_REFLECT), np.uint8
            )
        )
    return found


def steps_of(frames: Frames) -> Values:
    """The size of the step into each frame of a loop."""
    return np.array([cv2.norm(frames[at - 1], frame) for at, frame in enumerate(frames)])


def speeds_of(frames: Frames) -> Values:
    """At each frame of a loop: the smaller of the steps into it and out of it, over the median step."""
    steps = steps_of(frames)
    return np.asarray(np.minimum(steps, np.roll(steps, -1)) / (np.median(steps) + 1), np.float64)


def _timing(frames: Frames, rng: Random) -> Sequence[int]:
    length, plain = len(frames), np.arange(len(frames))
    kind = pick(
        rng, {"plain": 16, "twos": 1.6, "by hand": 1, "hold": 0.8, "pulldown": 0.7, "back": 1.6, "again": 1.2}
    )
    if kind == "twos":
        order = np.roll(np.repeat(plain, rng.choice([2, 2, 2, 3, 4, 6])), rng.choice([0, 0, 1]))
    elif kind == "by hand":
        order = np.repeat(plain, rng.choice([1, 2, 3, 5], length, p=[0.5, 0.3, 0.13, 0.07]))
    elif kind == "hold":
        pose, ticks = int(rng.integers(1, length - 1)), int(rng.integers(3, 12))
        if length >= FLUID:  # such motion rests only where it has slowed down
            pose = 1 + int((speeds := speeds_of(frames))[1:-1].argmin())
            ticks = ticks if speeds[pose] < 0.4 else 1
        order = np.repeat(plain, np.where(plain == pose, ticks, 1))
    elif kind == "pulldown":
        ticks = round(length * rng.choice([1.25, 1.2, 1.5, 2.5]))
        order = np.arange(ticks) * length // ticks if length >= 10 else plain
    elif kind == "back":
        there = plain[: rng.integers(3, length + 1)]
        order = np.roll(np.append(there, there[-2:0:-1]), rng.choice([0, 0, int(rng.integers(length))]))
    else:
        order = np.tile(plain, rng.integers(2, 5) if kind == "again" else 1)
    return [*order.tolist()]


def _with_effect(frames: Frames, stage: Stage) -> Frames:
    rng, times = stage.rng, (np.arange(len(frames)) / len(frames)).tolist()
    kind = pick(rng, {"colours cycle": 2, "swells": 4 * (len(frames) >= 8), "circles": 1, "blinks": 0.8})
    if kind == "colours cycle":
        tinted = [recoloured(frame, np.diag([1, 0.5, 0.4]), [0.1, 0, 0]) for frame in frames]
        return [hue_turned(frame, time) for frame, time in zip(tinted, times, strict=True)]
    if kind == "circles":
        radii = between(rng, 0.02, 0.15) * stage.height * rng.uniform(0.2, 1, 2)
        shifts = [radii * (np.cos(2 * np.pi * time), np.sin(2 * np.pi * time)) for time in times]
        return [warped(frame, shift=shift) for frame, shift in zip(frames, shifts, strict=True)]
    if kind == "blinks":
        return _blinking(frames, stage)
    effect = OPERATIONS[pick(rng, SMOOTH_EFFECTS)].make(stage)
    busy = rng.choice([1, 1, rng.uniform(min(6 / len(frames), 1), 1)])  # a hop, or a glow, and then a rest
    amounts = np.sin(np.pi * np.minimum(np.divide(times, busy), 1)) ** 2
    return [effect(frame, amount) for frame, amount in zip(frames, amounts.tolist(), strict=True)]


# What an artist may do on purpose, by degrees.
SMOOTH_EFFECTS = {
    "exposure": 2,
    "tint": 1,
    "hue": 1,
    "wash": 1,
    "shift": 3,
    "zoom": 3,
    "tilt": 2,
    "erase": 0.7,
}


def _blinking(frames: Frames, stage: Stage) -> Frames:
    """Two eyes that close for a moment."""
    (x, y), first, length = stage.somewhere(), stage.rng.integers(len(frames)), stage.rng.integers(1, 4)
    radius, found = max(round(0.035 * stage.height), 1), []
    for at, frame in enumerate(frames):
        is_shut, frame = (at - first) % len(frames) < length, frame.copy()
        for side in (-2, 2):
            centre = round(x + side * radius), round(y)
            cv2.ellipse(frame, centre, (radius, radius * (not is_shut)), 0, 0, 360, (20, 20, 20, 255), -1)
        found.append(frame)
    return found
