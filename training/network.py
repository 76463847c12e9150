"""One of the scorer's networks, and how it is fitted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from aval_continuity.features.images import Image
from aval_continuity.verdict.steps import scorer
from training import labels
from training.disguise import Disguise
from training.examples import Example
from training.optimiser import Muon

_WIDE, _NARROW = 128, 80
_BATCH = 256  # runs
_RATE, _LAST_RATE, _DECAY = 5e-3, 8e-4, 0.12
_WARMING = 0.05  # of the training, while the rate rises
_PLAIN = 4  # visibility, up to which a plainer fault counts for more
_SOUND = 2  # times the weight of a step in a damaged run, for one in a sound run


class _Batch(NamedTuple):
    """The steps of several runs, end to end. `sides` has rows of them, or one past the last for none."""

    numbers: Tensor
    labels: Tensor
    runs: Tensor
    lengths: Tensor
    sides: list[Tensor]
    is_sound: Tensor

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "_Batch":
        lengths = np.array([len(example.numbers) for example in examples])
        runs = np.repeat(np.arange(len(examples)), lengths)
        firsts, length = (np.cumsum(lengths) - lengths)[runs], lengths[runs]
        steps, cyclic = (
            np.arange(len(runs)) - firsts,
            np.array([example.cyclic for example in examples])[runs],
        )
        sides = [
            np.where(cyclic | (at == at % length), firsts + at % length, len(runs))
            for stride in scorer.STRIDES
            for at in (steps - stride, steps + stride)
        ]
        return cls(
            torch.from_numpy(np.concatenate([example.numbers for example in examples])).float(),
            torch.from_numpy(np.concatenate([example.labels for example in examples])).float(),
            torch.from_numpy(runs),
            torch.from_numpy(lengths),
            list(map(torch.from_numpy, sides)),
            torch.tensor([example.kind == "sound" for example in examples]),
        )

    def pooled(self, values: Tensor, how: str) -> Tensor:
        return torch.segment_reduce(values.float(), how, lengths=self.lengths)


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, mean: Image, spread: Image) -> None:
        super().__init__()
        self._mean, self._spread = torch.from_numpy(mean), torch.from_numpy(spread)
        self.widen, self.narrow = nn.Linear(len(mean), _WIDE), nn.Linear(_WIDE, _NARROW)
        self.near, self.whole, self.mix = (
            nn.ModuleList(nn.Linear(times * _NARROW, _NARROW) for _ in scorer.STRIDES) for times in (3, 2, 1)
        )
        self.answer = nn.Linear(_NARROW, scorer.CREEP.stop)

    def standard(self, numbers: Tensor) -> Tensor:
        return (numbers - self._mean).div_(self._spread).clamp_(-scorer.MOST, scorer.MOST)

    def forward(self, batch: _Batch, disguise: Disguise | None = None) -> Tensor:
        standard = self.standard(batch.numbers)
        state = self.narrow(self.widen(disguise(standard, batch.runs) if disguise else standard).relu())
        for depth, (near, whole, mix) in enumerate(zip(self.near, self.whole, self.mix, strict=True)):
            padded = functional.pad(state, (0, 0, 0, 1))
            sides = [padded.index_select(0, side) for side in batch.sides[2 * depth : 2 * depth + 2]]
            summary = whole(torch.cat([batch.pooled(state, "max"), batch.pooled(state, "mean")], 1))
            seen = near(torch.cat([state, *sides], 1)) + summary.index_select(0, batch.runs)
            state = state + mix(seen.relu())
        said: Tensor = self.answer(state.relu())
        return said

    def answers(self, examples: Sequence[Example]) -> list[Image]:
        batches = (_Batch.of(examples[at : at + _BATCH]) for at in range(0, len(examples), _BATCH))
        with torch.no_grad():
            return [run.numpy() for batch in batches for run in self(batch).split(batch.lengths.tolist())]

    def arrays(self) -> dict[str, Image]:
        """As the scorer multiplies by them."""
        return {name: values.numpy().T for name, values in self.state_dict().items()}


def fitted(examples: Sequence[Example], mean: Image, spread: Image, epochs: int, seed: int) -> Network:
    """It ends with a gentle pass over the runs as they are, which is how it will meet them."""
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), Network(mean, spread)
    _train(network, examples, rng, epochs, _RATE, Disguise(examples, network.standard))
    _train(network, examples, rng, 1, _LAST_RATE, None)
    return network


def _train(
    network: Network,
    examples: Sequence[Example],
    rng: np.random.Generator,
    epochs: int,
    rate: float,
    disguise: Disguise | None,
) -> None:
    batches = max(len(examples) // _BATCH, 1)
    inner = [p for name, p in network.named_parameters() if p.ndim == 2 and "answer" not in name]
    rest = [p for p in network.parameters() if not any(p is q for q in inner)]
    optimisers = Muon(inner, rate, _DECAY), torch.optim.AdamW(rest, rate, weight_decay=_DECAY, fused=True)
    total = epochs * batches
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda n: min((n + 1) / (_WARMING * total), 1 - n / total))
        for each in optimisers
    ]
    for _ in range(epochs):
        for chosen in np.array_split(rng.permutation(len(examples)), batches):
            batch = _Batch.of([examples[at] for at in chosen])
            network.zero_grad()
            torch.autograd.backward(_loss(network(batch, disguise), batch))
            nn.utils.clip_grad_norm_(network.parameters(), 2)
            for each in (*optimisers, *schedules):
                each.step()


def _loss(said: Tensor, batch: _Batch) -> Tensor:
    """A run is accused by its worst sound step, and a fault noticed by its plainest, so those count more."""
    truth, odds = batch.labels, said[:, scorer.BROKEN]
    broken, weight = truth[:, labels.BROKEN], truth[:, labels.BROKEN_WEIGHT]
    faulty = broken * weight * (truth[:, labels.VISIBILITY].clamp(1, _PLAIN) / _PLAIN**0.5).sqrt()
    sound = (1 - broken) * weight * torch.where(batch.is_sound, _SOUND, 1)[batch.runs]
    shares = faulty / batch.pooled(faulty, "sum").clamp(min=1)[batch.runs]
    missed, accused = functional.softplus(-odds), functional.softplus(odds) * sound
    plainest = batch.pooled(torch.where(faulty > 0, odds, -30), "max")
    noticing = (shares * missed).sum() + (
        functional.softplus(-plainest) * batch.pooled(faulty, "max")
    ).sum() / 2
    strays = functional.binary_cross_entropy_with_logits(
        said[:, scorer.STRAY], truth[:, labels.STRAY], truth[:, labels.STRAY_WEIGHT], reduction="sum"
    )
    right = (said[:, scorer.CODE].softmax(1) * truth[:, labels.RIGHT_CODES]).sum(1)
    creeps = functional.cross_entropy(
        said[:, scorer.CREEP], truth[:, labels.CREEP].long(), ignore_index=labels.NO_CREEP, reduction="sum"
    )
    naming = strays / 4 - (shares * (right + 1e-6).log()).sum() + creeps / 3
    return (noticing + accused.sum() / 3 + batch.pooled(accused, "max").sum() / 2 + naming) / len(
        batch.lengths
    )
