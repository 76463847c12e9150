"""The work that training shares among processes: drawing examples, and fitting one network to most teams."""

import pickle
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch

from aval_continuity.features.images import Image
from aval_continuity.machine import keep_freed_memory
from fixtures.character import CAST
from training.art import library
from training.bars import Tried
from training.examples import Example
from training.network import fitted
from training.sampling import Drawn, Sampler

FOLDS = 4
CHUNK = 200  # scenes in a file
KINDS = {
    "scenes": Sampler.drawn,
    "drills": Sampler.drilled,
    "loops": Sampler.short_loop,
    "clips": Sampler.long_clip,
    "hovers": Sampler.fluid_hover,
    "pivots": Sampler.pivot,
    "joins": Sampler.join,
    "spans": Sampler.span,
    "shots": Sampler.shot,
}


@cache
def _sampler(folders: Sequence[Path], seed: int) -> Sampler:
    cv2.setNumThreads(1)
    ours = [library.cast(name, 88, (12, 16, 24)[n % 3], [37 * n, 90 + 23 * n]) for n, name in enumerate(CAST)]
    art = [*library.load(folders, "training"), *library.load(folders, "validation"), *ours]
    return Sampler([each for each in art if each.name not in library.FLAWED], seed)


def draw(folders: Sequence[Path], seed: int, chunk: tuple[str, int], path: Path) -> None:
    """`chunk` is one of `KINDS`, and the first scene's number."""
    if not path.exists():
        (kind, first), sampler = chunk, _sampler(folders, seed)
        _store([KINDS[kind](sampler, number) for number in range(first, first + CHUNK)], path)


def _store(drawn: Sequence[Drawn], path: Path) -> None:
    """The numbers get a file of their own, so that all the processes can share one copy in memory."""
    np.save(path.with_suffix(".npy"), np.concatenate([e.numbers for each in drawn for e in each.examples]))
    path.write_bytes(pickle.dumps([d._replace(examples=list(map(_bare, d.examples))) for d in drawn]))


def _bare(example: Example) -> Example:
    return example._replace(numbers=np.empty(0, np.float16))


def _stored(path: Path) -> list[Drawn]:
    drawn: list[Drawn] = pickle.loads(path.read_bytes())
    ends = np.cumsum([len(example.labels) for each in drawn for example in each.examples])
    numbers = iter(np.split(np.asarray(np.load(path.with_suffix(".npy"), mmap_mode="r")), ends))
    return [d._replace(examples=[e._replace(numbers=next(numbers)) for e in d.examples]) for d in drawn]


def fit(files: Sequence[Path], epochs: int, seed: int, fold: int) -> tuple[dict[str, Image], list[Tried]]:
    """One network, and what it says of the teams that it left out."""
    torch.set_num_threads(1)
    torch.set_float32_matmul_precision("medium")  # a fifth quicker, where the processor has bfloat16
    keep_freed_memory(1 << 30)
    drawn = [each for path in files for each in _stored(path)]
    numbers = np.concatenate([example.numbers for each in drawn[::10] for example in each.examples]).astype(
        np.float32
    )
    mean, spread = numbers.mean(axis=0), numbers.std(axis=0) + np.float32(0.05)
    folds = _folds(drawn)
    seen, unseen = (
        [each for each, own in zip(drawn, folds, strict=True) if (own == fold) == out]
        for out in (False, True)
    )
    network = fitted(
        [example for each in seen for example in each.examples], mean, spread, epochs, FOLDS * seed + fold
    )
    cases = [(each, example) for each in unseen for example in each.examples]
    said = network.answers([example for _, example in cases])
    tried = [
        Tried(each.team, each.source, _bare(example), answers)
        for (each, example), answers in zip(cases, said, strict=True)
    ]
    return network.arrays() | {"mean": mean, "spread": spread}, tried


def _folds(drawn: Sequence[Drawn]) -> list[int]:
    """The first has the validation teams. Each other team, the largest first, joins the smallest so far."""
    sizes, folds, loads = Counter(each.team for each in drawn if each.team), {}, [0] * FOLDS
    for team in sorted(sizes, key=lambda team: (team not in library.TEAMS, -sizes[team], team)):
        folds[team] = 0 if team in library.TEAMS else loads.index(min(loads))
        loads[folds[team]] += sizes[team]
    return [folds.get(each.team, number % FOLDS) for number, each in enumerate(drawn)]
