"""What the distances between frames say of their order: where motion was heading, and what it repeats."""

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Values, median
from aval_continuity.features.steps.run import FrameRun, Indices
from aval_continuity.features.steps.scales import largest_other, usual

# Frames before a step's first, and after its second.
_AROUND = (1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (2, 2), (3, 0), (0, 3), (4, 4), (6, 0), (0, 6)
_STILL = 0.001  # RMS over the subject
_NEARBY = tuple(range(-12, 13))  # steps
HELD = 0.12, 0.4  # of the fastest step nearby: the depths at which a step counts as a hold


def order_numbers(apart: Values, run: FrameRun) -> Values:
    """(measures, numbers, steps), from `apart`, which is (measures, frames, frames)."""
    a, b = run.starts, run.ends
    steps = apart[:, None, a, b]  # like each result, (measures, numbers, steps)
    pace = usual(steps, run)
    least = _STILL + 0.05 * pace
    befores, afters = zip(*((-before, 1 + after) for before, after in _AROUND), strict=True)
    around = apart[:, run.frames_at(befores), run.frames_at(afters)]
    # (measures, steps, steps): each step's frames against each other's.
    from_a, from_b, own = apart[:, a], apart[:, b], steps.swapaxes(1, 2)
    firsts, seconds, crossed = from_a[..., a], from_b[..., b], from_a[..., b]
    backwards, whole = crossed.swapaxes(1, 2), np.maximum(firsts, seconds)
    products = (np.square(crossed) + np.square(backwards) - np.square(firsts) - np.square(seconds)) / 2
    cosines = products / ((own + least) * (steps + least))
    turns = cosines[:, run.steps_at((0, 0, -1, 0, 0)), run.steps_at((-1, 1, 1, -2, 2))]
    lag = (a[:, None] - a) % run.size if run.cyclic else a[:, None] - a
    far = np.minimum(np.abs(lag), run.size - lag if run.cyclic else run.size) > 1
    furthest = apart.max(axis=(1, 2), keepdims=True)

    def least_of(tables: Values, among: NDArray[np.bool_]) -> Values:
        return np.asarray(np.where(among, tables, furthest).min(axis=2), np.float64)

    following = run.steps_at((1,))[0]
    likenesses = [
        least_of(seconds, far),  # its second frame is shown elsewhere
        least_of(whole, far),  # so is the whole step
        least_of(np.maximum(crossed, backwards), lag != 0),  # or it is undone
        least_of(whole[:, following], (lag >= 0) & (lag < min(run.size - 2, 16))),  # a replay
        from_b.mean(axis=2),
    ]
    # By how much the whole path would shorten, were the frames between two steps reversed.
    shortened = np.where(far, own + steps - firsts - seconds, -pace).max(axis=2)[:, None] / (pace + least)
    nearer = [((end < 0.97 * own) & (end > least)).sum(axis=2) for end in (from_a, from_b)]
    numbers = [
        np.log((around + least) / (steps + least)),
        turns,
        np.log((np.stack(likenesses, axis=1) + least) / (pace + least)),
        np.arcsinh(shortened),
        np.log1p(np.stack(nearer, axis=1)),
    ]
    return np.concatenate(numbers, axis=1)


def hold_numbers(run: FrameRun) -> Values:
    """How slow each step is, how long the hold that it is part of lasts, and what other holds there are."""
    logs = np.log(run.paces + _STILL / 2)[None]
    found = [logs, logs + largest_other(-logs, run), logs - usual(logs, run), logs - median(logs[0])]
    for depth in HELD:
        held, names = holds_in(run, depth)
        lengths = np.bincount(names, held)
        own = np.where(held, lengths[names], 0)
        *_, second, first = np.sort(np.append(lengths, 0))
        beside_seam = np.zeros(run.size, bool)
        if run.seam is not None and run.has(run.seam):
            touching = run.steps_at((-1, 0, 1))[:, run.seam]
            beside_seam = held & (names[:, None] == names[touching][held[touching]]).any(axis=1)
        others, number = np.where(own == first, second, first), np.full(run.size, np.count_nonzero(lengths))
        found.append(
            np.array(
                [*np.log1p(np.vstack([own, others, number])), beside_seam, np.full(run.size, held.mean())]
            )
        )
    return np.vstack(found)


def holds_in(run: FrameRun, depth: float) -> tuple[NDArray[np.bool_], Indices]:
    """Which steps are held; and a number for each step, which those of one hold share."""
    fastest = run.paces[run.steps_at(_NEARBY)].max(axis=0)
    held = (run.paces < depth * fastest) & run.guides
    names = np.cumsum(~held)
    return held, np.where(run.cyclic & held & (names == names[-1]) & held[0], 0, names)
