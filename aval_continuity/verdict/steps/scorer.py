"""From a run of frames to the chance of each code, at each of its steps. docs/model.md describes the model.

Several small networks are averaged. `training/network.py` has their twin, which can be trained.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Image
from aval_continuity.features.steps.describe import describe
from aval_continuity.features.steps.run import FrameRun

WEIGHTS = Path(__file__).with_name("weights.npz")
CODES = "glitch", "stall", "skip", "reversal", "pop", "colour", "offset", "scale", "mismatch"
CREEPS = "neither", "before", "after"
STRIDES = 1, 2, 4  # how far to each side a step looks, in each layer
MOST = 8  # standard deviations from its mean, that a number may be

# What a network says of a step.
BROKEN, STRAY = 0, 1
CODE = slice(2, 2 + len(CODES))
CREEP = slice(CODE.stop, CODE.stop + len(CREEPS))


class Scores(NamedTuple):
    """Each has a row for each step.

    A strength is the logarithm of the odds of a break, less the bar for a seam or for any other step. So 0
    or more is a break, and it goes on growing with the evidence. `strays` is the chance that the frame
    which the step leads into does not belong. Given a break, `chances` has that of each of `CODES`, and
    `creeps` that the picture crept towards the break on neither side, before it or after it.
    """

    strengths: Image
    strays: Image
    chances: Image
    creeps: Image


def score(run: FrameRun) -> Scores:
    """The run must have two steps or more."""
    said = answers(describe(run), run.cyclic, stored_weights())
    at_seam, inside = stored_weights()["bars"]
    bars = np.where(run.starts == run.seam, at_seam, inside)
    stray = _chances(np.column_stack([said[:, STRAY], np.zeros_like(bars)]))[:, 0]
    return Scores(said[:, BROKEN] - bars, stray, _chances(said[:, CODE]), _chances(said[:, CREEP]))


def answers(numbers: Image, cyclic: bool, weights: dict[str, Image]) -> Image:
    """The networks' mean, as logarithms of odds. Each array of `weights` has a row for each network."""

    def layer(name: str, values: Image) -> Image:
        return values @ weights[f"{name}.weight"] + weights[f"{name}.bias"][:, None]

    standard = ((numbers - weights["mean"]) / weights["spread"]).clip(-MOST, MOST)
    state = layer("narrow", np.maximum(layer("widen", standard), 0))
    for depth, stride in enumerate(STRIDES):
        places, exist = _neighbours(len(numbers), cyclic, stride)
        near = (state.take(places, axis=1) * exist).reshape(*state.shape[:2], -1)
        whole = np.concatenate([state.max(axis=1), state.sum(axis=1) / len(numbers)], axis=1)[:, None]
        seen = layer(f"near.{depth}", near) + layer(f"whole.{depth}", whole)
        state = state + layer(f"mix.{depth}", np.maximum(seen, 0))
    return np.asarray(layer("answer", np.maximum(state, 0)).mean(axis=0), np.float32)


@cache
def _neighbours(steps: int, cyclic: bool, stride: int) -> tuple[NDArray[np.intp], Image]:
    """(steps, 3): each step, and those a stride before and after. And (steps, 3, 1): 1 where there is one."""
    places = np.add.outer(np.arange(steps), (0, -stride, stride))
    return places % steps, (cyclic | (places == places % steps))[..., None].astype(np.float32)


@cache
def stored_weights() -> dict[str, Image]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}


def _chances(logs: Image) -> Image:
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True), np.float32)
