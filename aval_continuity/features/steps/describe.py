"""All the numbers that the scorer reads. Its weights must be trained again after any change here."""

import cv2
import numpy as np

from aval_continuity.features.images import Image, Values, median
from aval_continuity.features.steps.distances import MEASURES
from aval_continuity.features.steps.fits import fitted_numbers
from aval_continuity.features.steps.novelty import novelty_numbers
from aval_continuity.features.steps.order import hold_numbers, order_numbers
from aval_continuity.features.steps.run import FrameRun
from aval_continuity.features.steps.scales import in_proportion, usual
from aval_continuity.features.steps.surprise import local_numbers

# Added before each logarithm: about a third of the least change that shows in still footage.
_FLOORS = {"area": 0.007, "sharpness": 0.012, "palette": 0.003, "grain": 0.01, "texture": 0.01, "haze": 0.02}
FLOORS = np.array([[_FLOORS.get(name, 0.0015)] for name in MEASURES])
# The third and the fifth difference, of which a jump at the middle step leaves its own size.
_ROUGHNESS = {
    (-1, 0, 1, 2): np.array([1, -3, 3, -1]) / 2,
    (-2, -1, 0, 1, 2, 3): np.array([-1, 5, -10, 10, -5, 1]) / 6,
}
_FAR = 16  # steps; any further is no different


def describe(run: FrameRun) -> Image:
    """(steps, numbers), for a run of two steps or more."""
    return np.vstack(evidence(run)).T.astype(np.float32)


def evidence(run: FrameRun) -> list[Values]:
    """Each is (numbers, steps): of one kind, or one for each of `MEASURES`. The first is the setting."""
    return [
        _setting(run),
        *_distance_numbers(run),
        *local_numbers(run),
        *fitted_numbers(run),
        hold_numbers(run),
        *order_numbers(run.tables[[MEASURES.index(name) for name in ("fine", "coarse", "broad")]], run),
        *_roughness(run),
        _departures(run),
        _twin_numbers(run),
        _flips(run),
        *novelty_numbers(run),
    ]


def _distance_numbers(run: FrameRun) -> list[Values]:
    """Each measure's step; how much of it lasts; how odd its second frame is; and whether it ends a creep."""
    logs = np.log(run.tables[:, run.starts, run.ends] + FLOORS)
    *earlier, later = run.frames_at((0, -1, 2))
    lasting = [np.log(run.tables[:, frames, later] + FLOORS) - logs for frames in earlier]
    oddness = np.log(np.sort(run.tables)[..., len(run.frames) // 2] + FLOORS)
    middling = np.sort(oddness)[:, len(run.frames) // 2, None]
    return [*in_proportion(logs, run), *lasting, oddness[:, run.ends] - middling, _creeps(run)]


def _roughness(run: FrameRun) -> list[Values]:
    """What smooth motion leaves unexplained in each measure, against the step and against other steps.

    Where the weights w add up to 0, |Σ wᵢxᵢ|² = -½ Σ wᵢwⱼ|xᵢ - xⱼ|², so distances are enough.
    """
    squares, logs = np.square(run.tables), []
    for ticks, weights in _ROUGHNESS.items():
        frames = run.frames_at(ticks)
        among = squares[:, frames[:, None], frames].reshape(len(squares), -1, run.size)
        logs.append(np.log(np.sqrt(np.abs(np.outer(weights, weights).ravel() @ among) / 2) + FLOORS))
    step = np.log(run.tables[:, run.starts, run.ends] + FLOORS)
    return [logs[0] - step, *(each - median(each, axis=1)[:, None] for each in logs)]


def _departures(run: FrameRun) -> Values:
    """Which way a step's second frame differs from the usual one: a spoilt frame is seldom the sharper."""
    traits = [frame.traits for frame in run.compared]
    values = np.array(
        [[*t.area, *t.brightness, *t.light, *t.contrast, *t.sharpness, *t.texture, *t.haze] for t in traits]
    )
    offsets = values - median(values)
    return np.asarray(np.arcsinh(offsets / (2 * median(np.abs(offsets)) + 0.005))[run.ends].T, np.float64)


def _twin_numbers(run: FrameRun) -> Values:
    """At a join with a loop: how far what is shown is from what the loop would show, over the step's size."""
    found = np.zeros((4, run.size))
    if run.twins and run.seam is not None and run.has(run.seam) and run.spans[run.seam] == 1:
        pairs = run.twins, (run.compared[run.seam], run.compared[run.seam + 1])
        twins, step = (
            np.log(np.add([a.apart_from(b), cv2.norm(a.broad, b.broad)], FLOORS[0])) for a, b in pairs
        )
        found[:, run.seam] = 1, twins[0] - np.log(FLOORS[0, 0]), *(twins - step)
    return found


def _flips(run: FrameRun) -> Values:
    """How much nearer a step's frames would be, were one of them mirrored across or down."""
    frames = [frame.coarse for frame in run.compared]
    pairs = [(frames[a], frames[b]) for a, b in zip(run.starts.tolist(), run.ends.tolist(), strict=True)]
    mirrored = np.array([[cv2.norm(cv2.flip(a, axis), b) for a, b in pairs] for axis in (1, 0)])
    least = 10 * FLOORS[0]
    gains = np.log((run.tables[MEASURES.index("coarse"), run.starts, run.ends] + least) / (mirrored + least))
    return np.vstack([gains, gains - usual(gains, run)])


def _creeps(run: FrameRun) -> Values:
    """The correlation of time with distance, away from each side of the step.

    What comes round is near 0, since it returns. What creeps, and snaps back at this step, is near 1.
    """
    frames, found = np.arange(len(run.frames)), np.zeros((len(MEASURES), run.size))
    for own, ticks in ((run.starts, run.starts[:, None] - frames), (run.ends, frames - run.ends[:, None])):
        ticks = ticks % len(frames) if run.cyclic else ticks
        shares = (ticks >= 0) / (ticks >= 0).sum(axis=1, keepdims=True)
        times, apart = ticks - (ticks * shares).sum(axis=1, keepdims=True), run.tables[:, own]
        apart -= np.vecdot(apart, shares)[..., None]
        spreads = np.sqrt(np.vecdot(times**2, shares) * (np.vecdot(apart**2, shares) + FLOORS**2))
        found += np.vecdot(apart, times * shares) / (2 * spreads + 1e-9)
    return found


def _setting(run: FrameRun) -> Values:
    """Where each step lies, and what kind of run it is in."""
    grid, steps, far = run.frames[0].grid, run.starts, np.full(run.size, _FAR)
    since, until = far, far
    if run.seam is not None:
        since, until = (
            ticks % run.size if run.cyclic else np.where(ticks < 0, _FAR, ticks)
            for ticks in (steps - run.seam, run.seam - steps)
        )
    ends = (far, far) if run.cyclic else (steps, steps[::-1])
    kind = [run.cyclic, run.loops is not None, *(run.loops or (False, False)), run.loss is not None]
    kind += [grid.has_outline, grid.backdrop is not None]
    sizes = np.log([run.size, grid.height, grid.area / (grid.rows * grid.columns)])
    shown = np.array(
        [(frame.traits.area[0] + 0.01, frame.traits.contrast[0] + 0.003) for frame in run.compared]
    )
    rows = [
        np.array([since == 0, run.spans > 1, np.log(run.spans)]),
        np.log1p(np.minimum([since, until, *ends], _FAR)),
        np.log(np.vstack([shown[run.starts].T, shown[run.ends].T])),
        np.repeat(np.array([*kind, *sizes])[:, None], run.size, axis=1),
    ]
    return np.vstack(rows)
