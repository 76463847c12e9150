"""A short vector for each frame. The distance between two is the RMS difference of their pictures."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import Image, Values
from aval_continuity.measure.plane_sketch import whole_picture
from aval_continuity.media import Pending
from aval_continuity.threads import ahead

_CELLS = 6000  # of a reduced frame: few enough that grain averages away
_NUMBERS = 1024  # of an embedding; distances are then right to about 2%


class Embeddings(NamedTuple):
    """`vectors` is (frames, numbers). `contrasts` is the RMS of each frame about its own mean colour."""

    vectors: Image
    contrasts: Values


def embeddings_of(
    pictures: Iterable[Pending],
    canvas: tuple[int, int],
    frames: range,
    jobs: int,
    progress: Callable[[int, int], None] | None = None,
) -> Embeddings:
    """`pictures` shows `frames`, in order.

    Each cell is added to one of the numbers, with a random sign: a count sketch (Charikar, Chen and
    Farach-Colton, 2002).
    """
    cell = 1
    while (canvas[0] // cell) * (canvas[1] // cell) > _CELLS:
        cell *= 2
    size = max(canvas[0] // cell, 1), max(canvas[1] // cell, 1)
    values, random = size[0] * size[1] * 4, np.random.RandomState(0)
    bins, signs = random.permutation(values) % _NUMBERS, random.choice([-1, 1], values) / np.sqrt(values)
    found = Embeddings(np.zeros((len(frames), _NUMBERS), np.float32), np.zeros(len(frames)))

    def embed(pending: Pending) -> int:
        if pending.planes:
            image = whole_picture(pending.planes, size)
        else:
            premultiplied = cv2.cvtColor(pending.load().rgba(*canvas), cv2.COLOR_RGBA2mRGBA)
            image = np.asarray(
                cv2.resize(premultiplied, size, interpolation=cv2.INTER_AREA) / 255, np.float32
            )
        rows = [number - frames.start for number in pending.numbers if number in frames]
        found.vectors[rows] = np.bincount(
            bins, cv2.GaussianBlur(image, (3, 3), 0.6).ravel() * signs, _NUMBERS
        )
        found.contrasts[rows] = np.sqrt(np.square(cv2.meanStdDev(image)[1]).mean())
        return len(pending.numbers)

    done = 0
    for embedded in ahead(embed, pictures, jobs):
        done += embedded
        if progress:
            progress(done, len(frames))
    return Embeddings(found.vectors[:done], found.contrasts[:done])
