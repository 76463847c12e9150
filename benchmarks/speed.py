"""The whole `check` command beside AVAL's analyser and beside decoding alone. Linux; needs Node and npm."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

import aval_kernels
from aval_continuity import load_project
from aval_continuity.colours import SRGB_TO_LINEAR
from benchmarks import footage, full_frame
from benchmarks.aval_analyser import analyser_command
from benchmarks.timing import OURS, WORK, Command, best_seconds, prepare, print_table, race, run_once


def _contenders(path: Path) -> dict[str, Command]:
    project = load_project(path)
    media = project.media_path(next(iter(project.sources.values())))
    return {
        "check": [*OURS, "check", path],
        "decode": [sys.executable, "-m", "benchmarks.decode_only", media],
    }


def headline() -> None:
    projects = {"1080p ring, ProRes 4444": footage.ring(), "1080p ring, PNG": footage.ring(media="png")}
    if corpus := os.environ.get("AVL_CORPUS"):
        projects = {"kinetic-orb": Path(corpus, "kinetic-orb", "motion.json"), **projects}
    rows = []
    for name, path in projects.items():
        runs = race(_contenders(path))
        ours, floor = runs["check"].seconds, runs["decode"].seconds
        with tempfile.TemporaryDirectory(dir=WORK) as scratch:
            aval = run_once(analyser_command(path, Path(scratch))).seconds
        times = [f"{seconds:.2f} s" for seconds in (ours, floor, aval)]
        rows.append([name, *times, f"{aval / ours:.1f}×", f"{ours / floor:.2f}×"])
    print_table(["Project", "`check`", "Decoding", "AVAL", "Faster than AVAL", "Of decoding"], rows)


def _rabbit() -> Path:
    if not (corpus := os.environ.get("AVL_CORPUS")):
        raise SystemExit("This needs AVL_CORPUS, with the rabbit bundle in the folder `compiled` beside it.")
    return Path(corpus).with_name("compiled") / "rabbit"


def film() -> None:
    """Footage that fills the frame."""
    decode, rabbit = [sys.executable, "-m", "benchmarks.decode_only"], _rabbit()
    minute, ten_minutes = (full_frame.clip(rabbit, frames) for frames in (1_866, 18_038))
    works: dict[str, tuple[dict[str, Command], int]] = {
        "`check`, 1080p H.264": (_contenders(full_frame.project(rabbit)), 3),
        "`loops`, 1,866 frames of 720p": (
            {"check": [*OURS, "loops", minute], "decode": [*decode, minute]},
            1,
        ),
    }
    rows = []
    for name, (commands, rounds) in works.items():
        ours, floor = race(commands, rounds).values()
        rows.append(
            [
                name,
                f"{ours.seconds:.1f} s",
                f"{ours.seconds / floor.seconds:.1f}×",
                f"{ours.megabytes:.0f} MB",
            ]
        )
    ours, floor = (run_once([*command, ten_minutes]) for command in ([*OURS, "loops"], decode))
    rows.append(
        [
            "`loops`, 18,038 frames",
            f"{ours.seconds:.0f} s",
            f"{ours.seconds / floor.seconds:.1f}×",
            f"{ours.megabytes:.0f} MB",
        ]
    )
    print_table(["Work", "Time", "Of decoding", "Peak memory"], rows)


def scaling() -> None:
    projects = {
        "The 1080p ring": (footage.ring(), 1.0),
        "24 frames a loop": (footage.ring(24), 2.4),
        "100 frames a loop": (footage.ring(100), 10.0),
        "3840×2160": (footage.ring(size=(3840, 2160)), 4.0),
        "64 states": (footage.character(8), 8.0),
    }
    runs = race({name: [*OURS, "check", path] for name, (path, _) in projects.items()}, rounds=3)
    base = runs["The 1080p ring"].seconds
    rows = [
        [name, f"{pixels:g}×", f"{runs[name].seconds / base:.1f}×", f"{runs[name].megabytes:.0f} MB"]
        for name, (_, pixels) in projects.items()
    ]
    print_table(["Project", "Pixels", "Time", "Peak memory"], rows)


def kernel() -> None:
    """One core. The frames together are larger than any cache, so each pair comes from memory."""
    noise = np.random.default_rng(0).integers(0, 1 << 24, (48, 1080, 1920), np.uint32) | np.uint32(0xFF000000)
    patches = [aval_kernels.Patch(frame) for frame in noise]

    def compare() -> None:
        for a, b in zip(patches[::2], patches[1::2], strict=True):
            aval_kernels.difference(a, b, canvas=(1920, 1080), table=SRGB_TO_LINEAR)

    seconds, reading = best_seconds(compare), best_seconds(noise.max)
    row = [
        f"{noise.size / 2 / seconds / 1e9:.2f} Gpx/s",
        f"{noise.nbytes / seconds / 1e9:.1f} GB/s",
        f"{noise.nbytes / reading / 1e9:.1f} GB/s",
        f"{reading / seconds:.0%}",
    ]
    print_table(["Frame pairs", "Bytes read", "One core can read", "Share"], [row])


def main() -> None:
    parts = {part.__name__: part for part in (film, headline, scaling, kernel)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    prepare()
    for name, part in parts.items():
        if only in (None, name):
            part()


if __name__ == "__main__":
    main()
