"""Hovers as a motion designer makes them: one motion runs through all four clips, under an effect."""

import numpy as np

from aval_continuity.features.images import Values
from training.art import graphics, scenes
from training.art.drawn import EASES
from training.art.lights import caret
from training.art.loops import SMOOTH_EFFECTS, Footage
from training.damage.grammar import some_fault
from training.damage.operations import OPERATIONS, Stage
from training.drills import Drill
from training.pictures import Frames, Picture, Random, pick, subject_box

_CYCLE, _WAY = (12, 28), (8, 26)  # frames in a loop, and in a way in or out
_EASES = {"smooth": 4, "out": 3, "smoother": 1, "linear": 1, "back": 1}
_HASTENED, _BLINKS = 0.25, 0.12  # of the hovers


def some_hover(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """`footage` is a published loop. The motion may be quicker in one state, or a caret blink all through."""
    if not footage.smooth or rng.random() < 0.6:
        still, sways = footage.at(0), rng.random() < 0.4
        footage = graphics.cinemagraph(still, rng) if sways else graphics.some_graphic(rng, stranger)
    sample, has_caret = footage.at(0), rng.random() < _BLINKS
    stage = Stage(rng, subject_box([sample]), sample, stranger)
    effects = [OPERATIONS[pick(rng, SMOOTH_EFFECTS)].make(stage) for _ in range(rng.integers(1, 3))]
    blink, ease = caret(stage), EASES[pick(rng, _EASES)]

    def clip(phases: Values, amounts: list[float]) -> Frames:
        frames = []
        for phase, amount in zip(phases.tolist(), amounts, strict=False):
            picture = footage.at(phase % 1 * footage.length)
            picture = blink(picture, phase) if has_caret else picture
            for effect in effects if amount else ():
                picture = effect(picture, amount)
            frames.append(picture)
        return frames

    idle, hover = rng.integers(*_CYCLE, size=2).tolist()
    hover = hover if rng.random() < _HASTENED and not has_caret else idle
    entering = _ramp(0, 1 / idle, 1 / hover, int(rng.choice([idle, rng.integers(*_WAY)])))
    leaving = _back_to_the_start(entering[-1], 1 / hover, 1 / idle)
    early = rng.choice([0, 0.5, 1])  # the effect is under way in a clip's first frame, or starts there
    up, down = (
        [ease((n + early) / (len(way) - 1)) for n in range(len(way) - 1)] for way in (entering, leaving)
    )
    scene = scenes.hover_of(
        clip(np.arange(idle) / idle, [0] * idle),
        clip(entering, up),
        clip(entering[-1] + np.arange(hover) / hover, [1] * hover),
        clip(leaving, [1 - amount for amount in down]),
    )
    return Drill(scene, some_fault, lossiness=1.5, is_tried=False)


def _ramp(phase: float, speed: float, goal: float, frames: int) -> Values:
    """The phase of each frame, in cycles, and that of the one which follows."""
    speeds = speed + (goal - speed) * np.array([EASES["smooth"](n / frames) for n in range(frames)])
    return np.asarray(phase + np.append(0, np.cumsum(speeds)))


def _back_to_the_start(phase: float, speed: float, goal: float) -> Values:
    """As `_ramp`, for as many frames as end on a whole cycle. What is left over is spread through them."""
    ways = (_ramp(phase, speed, goal, frames) for frames in range(_WAY[0], _WAY[0] + _CYCLE[1]))
    phases = min(ways, key=lambda way: round(abs(way[-1] - round(way[-1])), 6))
    along = np.linspace(0, 1, len(phases)).tolist()
    return np.asarray(phases + (round(phases[-1]) - phases[-1]) * np.array([*map(EASES["smooth"], along)]))
