"""Tell a picture that is shown twice from a step of motion, though a codec gives it new noise.

That noise may be as large as a step, but it does not point the way that the motion is going.
"""

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Values
from aval_continuity.thresholds import Threshold

_GOES_ON = Threshold(0.4, "cosine between the steps before and after, for one motion to go on", "geometry")
_IDLE = Threshold(
    0.25, "of a step beside it, that a step may go the same way and make no headway", "geometry"
)


def idle_steps(apart: Values) -> NDArray[np.bool_]:
    """For each step of a run, whether motion goes on around it, but not in it. Its ends never are.

    `apart` has the Euclidean distance between each two frames, from which the steps' dot products follow.
    """
    products = -np.diff(np.diff(np.square(apart), axis=0), axis=1) / 2
    squares, beside, across = (products.diagonal(lag) for lag in range(3))
    before, own, after = squares[:-2], squares[1:-1], squares[2:]
    goes_on = across > _GOES_ON * np.sqrt(np.abs(before * after))
    is_idle = (np.abs(beside[:-1]) < _IDLE * before) & (np.abs(beside[1:]) < _IDLE * after)
    return np.pad(goes_on & is_idle & (own < np.maximum(before, after)), 1)
