"""Takes of a scene, with their right answers."""

from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from benchmarks.takes.scenes import Picture, Random, Scene

ROLES = "intro", "rest", "enter", "active", "leave"


class Take(NamedTuple):
    """`levels` has each frame's, and is -1 in an intro. `cuts` has a right range for each role, if any."""

    frames: list[Picture]
    levels: list[float]
    cuts: dict[str, tuple[int, int]]


def hover_take(scene: Scene, rng: Random) -> Take:
    """One to three cycles of each loop. Half have an intro; a third have spare frames at each end."""
    (resting, active), (enter, leave) = scene.periods, rng.integers(6, 31, 2).tolist()
    leave += -(enter + leave) % resting * scene.one_clock
    intro = int(rng.integers(10, 31)) * (rng.random() < 0.5)
    early, late = (int(rng.integers(1, resting)) * (rng.random() < 1 / 3) for _ in range(2))
    lengths = intro + early, resting * int(rng.integers(1, 4)), enter, active * int(rng.integers(1, 4)), leave
    _, b, c, d, e = ends = list(accumulate(lengths))
    eased, draw = rng.random() < 0.7, cache(scene.draw)
    frames, levels = [], []
    for n in range(e + late):
        level = float(np.interp(n, (b - 1, c, d - 1, e), (0, 1, 1, 0)))
        level = level * level * (3 - 2 * level) if eased else level
        clock = n - (b if n < d or scene.one_clock else e)
        picture = draw(level, clock % resting / resting, (n - c) % active / active)
        frames.append(_faded(picture, n, intro))
        levels.append(-1 if n < intro else level)
    cuts = dict(zip(ROLES, pairwise([0, *ends]), strict=True))
    return Take(frames, levels, {role: cut for role, cut in cuts.items() if role != "intro" or intro})


def loop_take(scene: Scene, rng: Random) -> Take:
    """One to four cycles of one loop, stopping anywhere. Half have an intro."""
    period, intro = scene.periods[0], int(rng.integers(10, 31)) * (rng.random() < 0.5)
    length, draw = intro + round(period * max(rng.uniform(0, 4), 1)), cache(scene.draw)
    return Take([_faded(draw(0, n % period / period, 0), n, intro) for n in range(length)], [], {})


def _faded(picture: Picture, number: int, intro: int) -> Picture:
    return np.asarray(picture * np.sin(np.pi / 2 * number / intro), np.uint8) if number < intro else picture
