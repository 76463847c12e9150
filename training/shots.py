"""Hovers as a camera sees them: full frames, with detail far finer than the scorer's cells.

The camera pushes in and sways, the focus shifts, and the light changes and flickers, all on purpose.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from aval_continuity.features.images import Values
from training.art import scenes
from training.art.drawn import EASES
from training.art.loops import Footage
from training.damage.grammar import Harm, one_of, retiming, retouching
from training.damage.operations import grainy
from training.damage.softness import softening
from training.drills import Drill
from training.pictures import (
    Frames,
    Picture,
    Random,
    between,
    flat,
    is_opaque,
    mixed,
    over,
    pick,
    recoloured,
    resized,
    warped,
    within_alpha,
)

_ROWS, _FRAMES = (128, 216), (12, 21)
_FOLLOWING = 0.3  # as `visibility` takes its masking: the eye moves with a slow camera
_MOVES = {"smooth": 4, "smoother": 1, "out": 1.5, "linear": 1.5}
_DRIFTS = {"exposure": 2, "tint": 1, "contrast": 1.5, "saturation": 1, "zoom": 2.5, "shift": 1.5}
_HARMS: dict[Harm, float] = {
    softening: 4,
    retouching({"whole": 1, "creep": 1.5}, _DRIFTS): 3,
    retiming("too short"): 2.5,
}

_Light = Callable[[Picture, float], Picture]


def some_shot(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """`footage` is a film or a published loop. One picture of it is the set or the subject."""
    still = footage.at(int(rng.integers(footage.length)))
    shot = _Shot.drawn(*((still, stranger) if footage.is_film else (stranger, still)), rng)
    idle, entering, hover, leaving = rng.integers(*_FRAMES, 4).tolist()
    move = EASES[pick(rng, _MOVES)]
    quick = between(rng, 0.2, 0.6) if rng.random() < 0.5 else 0  # of a frame's way left to go, for the light

    def way(frames: int) -> tuple[Values, Values]:
        moves = np.array([move((n + 1) / (frames + 1)) for n in range(frames)])
        lights = 1 - (1 - quick) ** np.arange(1, frames + 2)
        return moves, lights[:-1] / lights[-1] if quick else moves

    scene = scenes.hover_of(
        shot.clip(np.zeros(idle), np.zeros(idle)),
        shot.clip(*way(entering)),
        shot.clip(np.ones(hover), np.ones(hover)),
        shot.clip(*(1 - amounts for amounts in way(leaving))),
    )
    return Drill(scene, one_of(_HARMS), lossiness=2, masking=_FOLLOWING, faults=4, is_tried=False)


@dataclass(frozen=True)
class _Shot:
    """`push`, `pan` and `turn` are reached on hover, and `sway` and `breath` come round once in each clip."""

    rng: Random
    sets: tuple[Picture, ...]  # in the focus of each state
    subject: Picture
    light: _Light
    push: float
    pan: Values
    turn: float
    sway: Values
    breath: float
    flicker: float
    weave: float

    @classmethod
    def drawn(cls, scenery: Picture, figure: Picture, rng: Random) -> "_Shot":
        def sometimes(chance: float, low: float, high: float) -> float:
            return between(rng, low, high) * (rng.random() < chance)

        rows = 2 * int(rng.integers(*_ROWS) / 2)
        sharp = _set(scenery, rows, 2 * int(rows * rng.uniform(0.55, 0.9)), rng)
        racked = cv2.GaussianBlur(sharp, (0, 0), between(rng, 0.6, 2)) if rng.random() < 0.2 else sharp
        return cls(
            rng,
            sets=(sharp, np.asarray(racked, np.uint8))[:: rng.choice([1, -1])],
            subject=_placed(figure, sharp, rng),
            light=_light(sharp, rng),
            push=sometimes(0.65, 0.02, 0.16),
            pan=rng.uniform(-1, 1, 2) * sometimes(0.3, 0.01, 0.06) * rows,
            turn=rng.uniform(-9, 9),
            sway=rng.uniform(-1, 1, 2) * sometimes(0.45, 0.002, 0.014) * rows,
            breath=between(rng, 0.004, 0.03),
            flicker=sometimes(0.25, 0.003, 0.016),
            weave=sometimes(0.12, 0.0004, 0.0015) * rows,
        )

    def clip(self, moves: Values, lights: Values) -> Frames:
        phases = 2 * np.pi * np.arange(len(moves)) / len(moves)
        return [self._at(*each) for each in zip(phases, moves, lights, strict=True)]

    def _at(self, phase: float, move: float, light: float) -> Picture:
        (rows, columns), rng = self.subject.shape[:2], self.rng
        feet, middle = (columns / 2, 0.85 * rows), (columns / 2, rows / 2)
        lean = self.turn * move + 40 * self.breath * np.cos(phase)
        subject = warped(self.subject, feet, zoom=1 + self.breath * np.sin(phase), degrees=lean)
        shift = self.pan * move + self.sway * (np.sin(phase), np.cos(phase)) + rng.normal(0, self.weave, 2)
        seen = warped(
            over(subject, mixed(self.sets[0], self.sets[1], move)), middle, shift, 1.03 + self.push * move
        )
        return recoloured(self.light(seen, light), np.eye(3) * (1 + self.flicker * rng.uniform(-1, 1)))


def _set(scenery: Picture, rows: int, columns: int, rng: Random) -> Picture:
    """Our pictures are small, so one is mirrored until it fills the frame, and keeps its own detail."""
    ground = over(scenery, flat(scenery, [*rng.integers(0, 256, 3), 255]))
    scale = max(between(rng, 0.6, 1.2), 0.4 * rows / len(ground))
    ground = resized(ground, *(max(round(side * scale), 2) for side in ground.shape[1::-1]))
    ground = np.pad(ground, ((0, rows), (0, columns), (0, 0)), "symmetric")[:rows, :columns].copy()
    return grainy(ground, between(rng, 2, 14), rng) if rng.random() < 0.5 else ground


def _placed(figure: Picture, canvas: Picture, rng: Random) -> Picture:
    """On a clear canvas. An opaque picture is cut to an oval."""
    scale = rng.uniform(0.3, 0.7) * min(canvas.shape[:2]) / max(figure.shape[:2])
    width, height = (max(round(side * scale), 2) for side in figure.shape[1::-1])
    figure, layer = resized(figure, width, height), np.zeros_like(canvas)
    if is_opaque(figure):
        oval = (width / 2, height / 2), (width - 2, height - 2), 0
        figure[..., 3] = cv2.ellipse(np.zeros((height, width), np.uint8), oval, [255], -1, cv2.LINE_AA)
    top, left = (int(rng.uniform(0.3, 0.7) * room) for room in np.subtract(canvas.shape, figure.shape)[:2])
    layer[top : top + height, left : left + width] = within_alpha(figure)
    return layer


def _light(sample: Picture, rng: Random) -> _Light:
    """One state is the darker, or the warmer: all over, or away from a lamp."""
    dimmed = between(rng, 0.04, 0.35) * (rng.random() < 0.7) * rng.uniform(0.5, 1, 3) ** rng.integers(2)
    down, across = np.indices(sample.shape[:2]) / len(sample) - rng.uniform(0.1, 0.9, (2, 1, 1))
    pool = (
        np.exp(-(down**2 + across**2) / between(rng, 0.08, 0.4)) if rng.random() < 0.3 else np.ones_like(down)
    )
    loss = (pool[..., None] * np.append(dimmed, 0)).astype(np.float32)
    is_lit_on_hover = rng.random() < 0.75

    def light(picture: Picture, amount: float) -> Picture:
        gains = 1 - loss * np.float32(1 - amount if is_lit_on_hover else amount)
        return np.asarray(cv2.multiply(picture, gains, dtype=cv2.CV_8U), np.uint8)

    return light
