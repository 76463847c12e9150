"""The whole `check` command beside AVAL's analyser and beside decoding alone. Linux; needs Node and npm."""

import argparse
import importlib.util
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

import aval_kernels
from aval_continuity import load_project
from aval_continuity.colours import SRGB_TO_LINEAR
from benchmarks import footage, full_frame, watch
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
    source = full_frame.project(rabbit)
    works: list[tuple[str, Command, Path, int]] = [
        ("`check`, 1080p H.264", [*OURS, "check", source], source.with_name("film.mp4"), 5),
        ("`check`, the bundle's four codecs", [*OURS, "check", rabbit], rabbit, 3),
        ("`loops`, 1,866 frames of 720p", [*OURS, "loops", minute], minute, 3),
        ("`loops`, 18,038 frames", [*OURS, "loops", ten_minutes], ten_minutes, 1),
    ]
    if importlib.util.find_spec("moviepy"):
        works.append(
            ("MoviePy, 1,866 frames", [sys.executable, "-m", "benchmarks.moviepy_loops", minute], minute, 1)
        )
    rows = []
    for name, command, media, rounds in works:
        ours, floor = race({"ours": command, "floor": [*decode, media]}, rounds).values()
        times = f"{ours.seconds:.2f} s", f"{floor.seconds:.2f} s", f"{ours.seconds / floor.seconds:.1f}×"
        rows.append([name, *times, f"{ours.megabytes:.0f} MB"])
    print_table(["Work", "Time", "Decoding", "Of decoding", "Peak memory"], rows)


def watching() -> None:
    film, orb = full_frame.project(_rabbit()), _rabbit().parents[1] / "corpus/kinetic-orb/motion.json"
    rows = []
    for name, path, change, page in [
        ("A portal of the 1080p H.264", film, watch.move_portal, False),
        ("The same, with the review page", film, watch.move_portal, True),
        ("A portal of kinetic-orb", orb, watch.move_portal, False),
        ("A portal of the ProRes ring", footage.ring(), watch.move_portal, False),
        ("A frame of the PNG ring", footage.ring(media="png"), watch.retouch_png, False),
        ("The same, with the review page", footage.ring(media="png"), watch.retouch_png, True),
    ]:
        first, later = watch.seconds(path, change, page=page)
        rows.append([name, f"{first:.2f} s", f"{later:.2f} s", f"{later / first:.2f}"])
    print_table(["Change", "First check", "After the save", "Share"], rows)


def scaling() -> None:
    rabbit, ring = _rabbit(), footage.ring()
    film = full_frame.project(rabbit)
    pairs = {
        "The 1080p H.264, ten times over": (film, full_frame.lengthened(rabbit, 10)),
        "The same, with ten times the seams": (film, full_frame.with_portals(rabbit, 10)),
        "Four encodings, against one": (rabbit / "h264.avl", rabbit),
        "The ProRes ring, with loops ten times as long": (ring, footage.ring(100)),
        "The same, at 3840×2160": (ring, footage.ring(size=(3840, 2160))),
        "The same, with 64 states": (ring, footage.character(8)),
    }
    rows = []
    for name, paths in pairs.items():
        small, large = race({str(path): [*OURS, "check", path] for path in paths}, rounds=1).values()
        rows.append([name, f"{large.seconds / small.seconds:.1f}×", f"{large.megabytes:.0f} MB"])
    print_table(["Project", "Time", "Peak memory"], rows)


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
    parts = {part.__name__: part for part in (film, headline, watching, scaling, kernel)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    prepare()
    for name, part in parts.items():
        if only in (None, name):
            part()


if __name__ == "__main__":
    main()
