"""All the numbers that the scorer reads. Its weights must be trained again after any change here."""

import numpy as np

from aval_continuity.features.images import Image, Values
from aval_continuity.features.steps.distances import MEASURES
from aval_continuity.features.steps.fits import fitted_numbers
from aval_continuity.features.steps.order import hold_numbers, order_numbers
from aval_continuity.features.steps.run import FrameRun
from aval_continuity.features.steps.scales import in_proportion
from aval_continuity.features.steps.surprise import local_numbers

# Added before each logarithm: about a third of the least change that shows in still footage.
FLOORS = np.array(
    [[{"area": 0.007, "sharpness": 0.012, "palette": 0.003}.get(name, 0.0015)] for name in MEASURES]
)
_FAR = 16  # steps; any further is no different


def describe(run: FrameRun) -> Image:
    """(steps, numbers), for a run of two steps or more."""
    rows = [
        *_setting(run),
        *_distance_numbers(run),
        *local_numbers(run),
        *fitted_numbers(run),
        *hold_numbers(run),
        order_numbers(run.tables[[MEASURES.index(name) for name in ("fine", "coarse", "broad")]], run),
    ]
    return np.vstack(rows).T.astype(np.float32)


def _distance_numbers(run: FrameRun) -> list[Values]:
    """Each measure's step; how much of it lasts; how odd its second frame is; and whether it ends a creep."""
    logs = np.log(run.tables[:, run.starts, run.ends] + FLOORS)
    *earlier, later = run.frames_at((0, -1, 2))
    lasting = [np.log(run.tables[:, frames, later] + FLOORS) - logs for frames in earlier]
    oddness = np.log(np.sort(run.tables)[..., len(run.frames) // 2] + FLOORS)
    usual = np.sort(oddness)[:, len(run.frames) // 2, None]
    return [*in_proportion(logs, run), *lasting, oddness[:, run.ends] - usual, _creeps(run)]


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


def _setting(run: FrameRun) -> list[Values]:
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
    return [
        np.array([since == 0, run.spans > 1, np.log(run.spans)]),
        np.log1p(np.minimum([since, until, *ends], _FAR)),
        np.log(np.vstack([shown[run.starts].T, shown[run.ends].T])),
        np.repeat(np.array([*kind, *sizes])[:, None], run.size, axis=1),
    ]
