"""Change a run's numbers each time that it is trained on. Or a network would learn each run by heart."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from aval_continuity.features.steps.describe import evidence
from aval_continuity.features.steps.distances import MEASURES
from aval_continuity.features.steps.run import FrameRun
from training.art.scenes import lone_loop
from training.examples import Delivery, Example

_DROPPED = 0.12  # of the kinds of evidence, so that no verdict rests on one
_STRETCH = 0.2  # by which each kind is larger or smaller; and half as much for all together
_BORROWED = 0.27  # of the numbers of other runs that are sound, which vary together as real ones do
_LENDERS = 12_000  # runs


class Disguise:
    """For numbers that are made `standard`. What says where a step lies, and in what kind of run, is kept."""

    def __init__(self, examples: Sequence[Example], standard: Callable[[Tensor], Tensor]) -> None:
        self._kinds = torch.from_numpy(kinds_of_numbers())
        sound = [example.numbers for example in examples if example.kind == "sound"]
        lent = standard(torch.from_numpy(np.concatenate(sound[:: len(sound) // _LENDERS + 1])).float())
        self._lent = (lent - lent.mean(0)) * _BORROWED * (self._kinds > 0)

    def __call__(self, numbers: Tensor, runs: Tensor) -> Tensor:
        """`runs` says which run each row is from, counting from 0."""
        shape = int(runs[-1]) + 1, int(self._kinds.max()) + 1
        gains = (1 + _STRETCH * torch.randn(shape)) * (1 + _STRETCH / 2 * torch.randn(shape[0], 1))
        gains *= torch.rand(shape) > _DROPPED
        gains[:, 0] = 1
        steps = (torch.arange(len(runs)) + torch.randint(len(self._lent), ())) % len(self._lent)
        return self._lent.index_select(0, steps).addcmul_(
            numbers, gains[:, self._kinds].index_select(0, runs)
        )


def kinds_of_numbers() -> NDArray[np.intp]:
    """For each of a step's numbers: 0 for its setting, and otherwise one for each kind of evidence."""
    places = [("a", frame) for frame in range(3)]
    frames = Delivery(None).frames(lone_loop([np.full((8, 8, 4), 255, np.uint8)] * len(places)), places)
    sizes = list(map(len, evidence(FrameRun(list(frames.values()), cyclic=True))))
    return np.concatenate(
        [
            len(sizes) + np.arange(size) if size == len(MEASURES) else [at] * size
            for at, size in enumerate(sizes)
        ]
    )
