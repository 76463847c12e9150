"""Train the scorer on folders of sound art, and write its weights. docs/model.md gives the method."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from aval_continuity.machine import usable_cores
from aval_continuity.verdict.steps import scorer
from benchmarks.timing import print_table
from training.bars import bars_for, table
from training.workers import CHUNK, FOLDS, KINDS, draw, fit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folders", nargs="+", type=Path, help="each with a folder of sheets or films for each team"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scenes", type=int, default=22_000)
    parser.add_argument("--drills", type=int, default=10_400)
    parser.add_argument("--loops", type=int, default=36_000)
    parser.add_argument("--clips", type=int, default=4_000)
    parser.add_argument("--hovers", type=int, default=2_000)
    parser.add_argument("--pivots", type=int, default=3_000)
    parser.add_argument("--joins", type=int, default=3_000)
    parser.add_argument("--spans", type=int, default=2_400)
    parser.add_argument("--shots", type=int, default=1_600)
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument(
        "--examples", type=Path, help="keep the examples in this folder, and use those that are there"
    )
    parser.add_argument(
        "--validating", action="store_true", help="keep only the network that saw no validation team"
    )
    parser.add_argument("-o", "--output", type=Path, default=scorer.WEIGHTS)
    options = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    with TemporaryDirectory() as scratch, ProcessPoolExecutor(usable_cores(), get_context("spawn")) as pool:
        folder = options.examples or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        chunks = [(kind, first) for kind in KINDS for first in range(0, getattr(options, kind), CHUNK)]
        files = {(kind, first): folder / f"{kind}-{options.seed}-{first}.pickle" for kind, first in chunks}
        list(pool.map(partial(draw, tuple(options.folders), options.seed), files, files.values()))
        folds = list(pool.map(partial(fit, [*files.values()], options.epochs, options.seed), range(FOLDS)))
    tried = [each for _, some in folds for each in some]
    bars, kept = bars_for(tried), [arrays for arrays, _ in folds[: 1 if options.validating else None]]
    weights: dict[str, NDArray[np.floating]] = {
        name: np.array([arrays[name] for arrays in kept], np.float16) for name in kept[0]
    }
    weights |= {"mean": kept[0]["mean"], "spread": kept[0]["spread"], "bars": bars}
    np.savez_compressed(options.output, allow_pickle=False, **weights)
    print(f"Bars of {bars[0]:.2f} at a seam and {bars[1]:.2f} elsewhere\n")
    print_table(
        ["Not trained on", "Sound runs", "With a break", "Faults noticed", "Right code"], table(tried, bars)
    )


if __name__ == "__main__":
    main()
