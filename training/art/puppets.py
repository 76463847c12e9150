"""Jointed figures, drawn at random, whose limbs swing further in a frame than their own width."""

from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import Values
from training.art.drawn import FINE, Drawing, Wave, some_colour, wave
from training.pictures import Picture, Random, between, over, resized


class _Bone(NamedTuple):
    """It hangs from the share `along` of its `parent`. The picture is 1 wide, and angles are radians."""

    parent: int
    along: float
    length: float
    width: float
    angle: float
    swing: float
    lag: float
    ink: list[float]


def puppet(rng: Random, side: int, still: Picture) -> Drawing:
    """`still` is a frame of other art, which it may have for a head."""
    bones, beat = _skeleton(rng), _beat(rng)
    order = np.argsort(rng.random(len(bones)) + [0.3 * (n < 2) for n in range(len(bones))]).tolist()
    bob, bobs = rng.normal(0, between(rng, 0.003, 0.04), 2) * (0.4, 1), int(rng.choice([1, 2, 2]))
    stroke, digits = int(rng.choice([0, 0, 1, 2])), int(rng.choice([0, 3]))
    face = resized(still, *[2 * round(side * rng.uniform(0.1, 0.2))] * 2) if rng.random() < 0.4 else None

    def draw(time: float) -> Picture:
        picture = np.zeros((side, side, 4), np.uint8)
        ends = _posed(bones, beat, time) + np.round(side * bob * beat(bobs * time), digits) / side
        for at in order:
            bone, (a, b) = bones[at], np.rint(ends[at] * (side << FINE)).astype(int).tolist()
            width = max(round(bone.width * side), 1)
            for ink, more in [([15, 10, 10, 255], 2 * stroke)] * bool(stroke) + [(bone.ink, 0)]:
                cv2.line(picture, a, b, ink, width + more, cv2.LINE_AA, FINE)
        if face is not None:
            x, y = np.clip(np.rint(ends[1, 1] * side - len(face) / 2), 0, side - len(face)).astype(int)
            part = picture[y : y + len(face), x : x + len(face)]
            part[:] = over(face, part.copy())
        return picture

    return draw


def _beat(rng: Random) -> Wave:
    """From -1 to 1 and back."""
    swing = wave(rng) if rng.random() < 0.4 else lambda time: float(np.sin(np.pi * time) ** 2)
    return lambda time: 2 * swing(time) - 1


def _skeleton(rng: Random) -> list[_Bone]:
    """A trunk, a head, and limbs that mostly come in pairs."""
    inks = [[*some_colour(rng).tolist(), 255] for _ in range(3)]
    vigour, upright = between(rng, 0.15, 1), rng.choice([-np.pi / 2, -np.pi / 2, 0]) + rng.normal(0, 0.15)
    trunk, head = rng.uniform(0.08, 0.24), rng.uniform(0.08, 0.24)
    bones = [
        _Bone(
            -1,
            0,
            trunk,
            rng.uniform(0.08, 0.24),
            upright,
            vigour * rng.uniform(0, 0.15),
            rng.random(),
            inks[0],
        ),
        _Bone(0, 1, head / 2, head, rng.normal(0, 0.3), vigour * rng.uniform(0, 0.3), rng.random(), inks[1]),
    ]
    for pair in range(rng.integers(1, 4)):
        length, width, joints = rng.uniform(0.14, 0.32), between(rng, 0.025, 0.1), int(rng.integers(1, 4))
        hang, swing, lag = (
            np.pi / 2 - upright + rng.normal(0, 0.25 + pair / 2),
            rng.uniform(0.3, 1),
            rng.random(),
        )
        bend, trail, ink = rng.normal(0, 0.5), rng.uniform(0.05, 0.3), inks[rng.integers(3)]
        for half in (0, 0.5)[: 1 + (rng.random() < 0.85)]:
            shaded = [*np.multiply(ink[:3], 1 - 0.6 * half).tolist(), 255]
            for joint in range(joints):
                parent, along, angle = (len(bones) - 1, 1, bend) if joint else (0, min(pair, 1) * 0.85, hang)
                timing = vigour * swing, lag + half + joint * trail
                bones.append(_Bone(parent, along, length / joints, width, angle, *timing, shaded))
    return bones


def _posed(bones: list[_Bone], beat: Wave, time: float) -> Values:
    """(bones, 2, 2): where each starts and ends."""
    ends, angles = np.zeros((len(bones), 2, 2)), np.zeros(len(bones))
    for at, bone in enumerate(bones):
        start, end = ends[bone.parent] if at else np.full((2, 2), (0.46, 0.56))
        angles[at] = angles[bone.parent] * bool(at) + bone.angle + bone.swing * beat(time - bone.lag)
        ends[at] = start + bone.along * (end - start)
        ends[at, 1] += bone.length * np.cos(angles[at]), bone.length * np.sin(angles[at])
    return ends
