"""What the distances between frames say of their order: where motion was heading, and what it repeats."""

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Values
from aval_continuity.features.steps.run import FrameRun, Indices
from aval_continuity.features.steps.scales import largest_other, usual

# Frames before a step's first, and after its second.
_AROUND = (1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (2, 2), (3, 0), (0, 3), (4, 4), (6, 0), (0, 6)
_STILL = 0.001  # RMS over the subject
_NEARBY = 12  # steps on each side
HELD = 0.12, 0.4  # of the fastest step nearby: the depths at which a step counts as a hold


def order_numbers(apart: Values, run: FrameRun) -> list[Values]:
    """`apart` is one measure's table."""
    a, b = run.starts, run.ends
    steps = apart[a, b]
    pace = float(usual(steps[None], run)[0, 0])
    least = _STILL + 0.05 * pace
    around = np.array([apart[run.frame_at(-before), run.frame_at(1 + after)] for before, after in _AROUND])
    # (steps, steps): each step's frames against each other's.
    firsts, seconds, crossed = apart[np.ix_(a, a)], apart[np.ix_(b, b)], apart[np.ix_(a, b)]
    products = (np.square(crossed) + np.square(crossed.T) - np.square(firsts) - np.square(seconds)) / 2
    cosines = products / np.outer(steps + least, steps + least)
    turns = [cosines[run.step_at(i), run.step_at(j)] for i, j in ((0, -1), (0, 1), (-1, 1), (0, -2), (0, 2))]
    lag = (a[:, None] - a) % run.size if run.cyclic else a[:, None] - a
    far = np.minimum(np.abs(lag), run.size - lag if run.cyclic else run.size) > 1

    def least_of(table: Values, among: NDArray[np.bool_]) -> Values:
        return np.asarray(np.where(among, table, apart.max()).min(axis=1), np.float64)

    following = run.step_at(1)
    likenesses = [
        least_of(seconds, far),  # its second frame is shown elsewhere
        least_of(np.maximum(firsts, seconds), far),  # so is the whole step
        least_of(np.maximum(crossed, crossed.T), lag != 0),  # or it is undone
        least_of(
            np.maximum(firsts, seconds)[following], (lag >= 0) & (lag < min(run.size - 2, 16))
        ),  # a replay
        apart[b].mean(axis=1),
    ]
    # By how much the whole path would shorten, were the frames between two steps reversed.
    shortened = np.where(far, steps[:, None] + steps - firsts - seconds, -pace).max(axis=1) / (pace + least)
    nearer = [((apart[end] < 0.97 * steps[:, None]) & (apart[end] > least)).sum(axis=1) for end in (a, b)]
    return [
        np.log((around + least) / (steps + least)),
        np.array(turns),
        np.log((np.array(likenesses) + least) / (pace + least)),
        np.arcsinh([shortened]),
        np.log1p(nearer),
    ]


def hold_numbers(run: FrameRun) -> list[Values]:
    """How slow each step is, how long the hold that it is part of lasts, and what other holds there are."""
    logs = np.log(run.paces + _STILL / 2)[None]
    found = [logs, logs + largest_other(-logs, run), logs - usual(logs, run), logs - np.median(logs)]
    for depth in HELD:
        held, names = holds_in(run, depth)
        lengths = np.bincount(names, held)
        own = np.where(held, lengths[names], 0)
        *_, second, first = np.sort(np.append(lengths, 0))
        beside_seam = np.zeros(run.size, bool)
        if run.seam is not None and run.has(run.seam):
            touching = [run.step_at(ticks)[run.seam] for ticks in (-1, 0, 1)]
            beside_seam = held & np.isin(names, names[touching][held[touching]])
        others, number = np.where(own == first, second, first), np.full(run.size, np.count_nonzero(lengths))
        found.append(
            np.array(
                [*np.log1p(np.vstack([own, others, number])), beside_seam, np.full(run.size, held.mean())]
            )
        )
    return found


def holds_in(run: FrameRun, depth: float) -> tuple[NDArray[np.bool_], Indices]:
    """Which steps are held; and a number for each step, which those of one hold share."""
    fastest = np.max([run.paces[run.step_at(ticks)] for ticks in range(-_NEARBY, _NEARBY + 1)], axis=0)
    held = (run.paces < depth * fastest) & run.guides
    names = np.cumsum(~held)
    return held, np.where(run.cyclic & held & (names == names[-1]) & held[0], 0, names)
