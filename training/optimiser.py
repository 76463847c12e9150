"""Muon (Jordan and others, 2024), which generalises better than Adam from few teams.

PyTorch's own works in bfloat16, which is five times slower on a processor that has no such arithmetic.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM, _ROUNDS = 0.95, 5
_POLYNOMIAL = 3.4445, -4.775, 2.0315  # that takes every singular value near to 1
_ADAM_RMS = 0.2  # so that one rate suits both


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    def __init__(self, matrices: Iterable[Tensor], rate: float, decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "decay": decay})

    def step(self, closure: None = None) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            mean = self.state[matrix].setdefault("mean", torch.zeros_like(matrix))
            way = _orthogonal(matrix.grad.lerp(mean.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM))
            matrix.data.mul_(1 - group["lr"] * group["decay"])
            matrix.data.sub_(way, alpha=group["lr"] * _ADAM_RMS * max(matrix.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    """By the Newton-Schulz iteration. It must have no more rows than columns, or this is slower."""
    (a, b, c), matrix = _POLYNOMIAL, matrix / (matrix.norm() + 1e-7)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
