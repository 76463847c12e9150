"""The pictures of a take that is drawn on twos, threes or fours."""

import numpy as np

from aval_continuity.features.images import Image
from aval_continuity.features.joins import Frames, pace
from aval_continuity.features.take_split import Split
from aval_continuity.thresholds import Threshold

_HELD = Threshold(0.3, "of the steps from picture to picture, for the others to be only noise")
_LONGEST = 4  # frames


def picture_starts(vectors: Image) -> Frames:
    """The first frame of each picture, and then the take's length. Without one cadence, that is every frame.

    Two frames in a row of such a take show no motion, and so match wherever their pose comes again.
    """
    frames = np.arange(len(vectors) + 1)
    steps = np.linalg.norm(np.diff(vectors, axis=0), axis=1)
    for hold in range(_LONGEST, 1, -1):
        paces = [pace(steps[(first - 1) % hold :: hold]) for first in range(hold)]
        if sorted(paces)[-2] < _HELD * max(paces):
            return np.union1d(frames[np.argmax(paces) :: hold], frames[[0, -1]])
    return frames


def in_frames(split: Split, starts: Frames) -> Split:
    """From one that counts pictures."""

    def frames(pictures: range) -> range:
        return range(starts[pictures.start], starts[pictures.stop])

    return split._replace(
        intro=split.intro and frames(split.intro),
        rest=split.rest._replace(frames=frames(split.rest.frames)),
        enter=frames(split.enter),
        active=split.active._replace(frames=frames(split.active.frames)),
        leave=split.leave and frames(split.leave),
    )
