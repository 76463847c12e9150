"""The whole `check` command beside AVAL's analyser and beside decoding alone. Linux; needs Node and npm."""

import argparse
import importlib.util
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

import aval_kernels
from aval_continuity.colours import SRGB_TO_LINEAR
from aval_continuity.project import load_playable
from benchmarks import footage, full_frame, watch
from benchmarks.aval_analyser import analyser_command
from benchmarks.timing import OURS, WORK, Command, Run, best_seconds, prepare, print_table, race, run_once

_DECODE: Command = [sys.executable, "-m", "benchmarks.decode_only"]


def _corpus() -> Path:
    if not (corpus := os.environ.get("AVL_CORPUS")):
        raise SystemExit("This needs AVL_CORPUS, with the rabbit bundle in the folder `compiled` beside it.")
    return Path(corpus)


def _rabbit() -> Path:
    return _corpus().with_name("compiled") / "rabbit"


def _figures() -> dict[str, Path]:
    """Projects of one figure, on a canvas that is otherwise empty or still."""
    return {
        "kinetic-orb": _corpus() / "kinetic-orb" / "motion.json",
        "1080p ring, ProRes 4444": footage.ring(),
        "1080p ring, PNG": footage.ring(media="png"),
    }


def _media(path: Path) -> Path:
    project = load_playable(path)
    return path if project.bundle else project.media_path(next(iter(project.sources.values())))


def _beside_decoding(name: str, ours: Run, floor: Run) -> list[str]:
    times = f"{ours.seconds:.2f} s", f"{floor.seconds:.2f} s", f"{ours.seconds / floor.seconds:.1f}×"
    return [name, *times, f"{ours.megabytes:.0f} MB"]


def check() -> None:
    """Against decoding, and with the review page."""
    projects = {
        "1080p H.264": full_frame.project(_rabbit()),
        "The four-codec bundle": _rabbit(),
        **_figures(),
    }
    rows = []
    for name, path in projects.items():
        with tempfile.TemporaryDirectory(dir=WORK) as scratch:
            plain: Command = [*OURS, "check", path]
            paged: Command = [*plain, "-o", Path(scratch, "report.html")]
            ours, floor, page = race(
                {"ours": plain, "floor": [*_DECODE, _media(path)], "page": paged}
            ).values()
        cost = f"{page.seconds / ours.seconds:.2f}×", f"{page.megabytes:.0f} MB"
        rows.append([*_beside_decoding(name, ours, floor), *cost])
    header = ["Project", "`check`", "Decoding", "Of decoding", "Peak memory", "With its page", "Memory then"]
    print_table(header, rows)


def aval() -> None:
    rows = []
    for name, path in _figures().items():
        (ours,) = race({"ours": [*OURS, "check", path]}).values()
        with tempfile.TemporaryDirectory(dir=WORK) as scratch:
            theirs = run_once(analyser_command(path, Path(scratch))).seconds
        rows.append([name, f"{theirs:.1f} s", f"{theirs / ours.seconds:.1f}×"])
    print_table(["Project", "AVAL", "`check` is faster by"], rows)


def loops() -> None:
    minute, ten_minutes = (full_frame.clip(_rabbit(), frames) for frames in (1_866, 18_038))
    ours, floor = race({"ours": [*OURS, "loops", minute], "floor": [*_DECODE, minute]}, 3).values()
    rows = [_beside_decoding("`loops`, 1,866 frames of 720p", ours, floor)]
    long = run_once([*OURS, "loops", ten_minutes]), run_once([*_DECODE, ten_minutes])
    rows.append(_beside_decoding("`loops`, 18,038 frames", *long))
    if importlib.util.find_spec("moviepy"):
        theirs = run_once([sys.executable, "-m", "benchmarks.moviepy_loops", minute])
        rows.append(_beside_decoding("MoviePy, 1,866 frames", theirs, floor))
    print_table(["Work", "Time", "Decoding", "Of decoding", "Peak memory"], rows)


def watching() -> None:
    film, orb = full_frame.project(_rabbit()), _corpus() / "kinetic-orb" / "motion.json"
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
    usual = {part.__name__: part for part in (check, aval, loops, watching, kernel)}
    parts = usual | {"scaling": scaling}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", choices=parts, help="by default all but scaling, whose footage is slow to render"
    )
    only = parser.parse_args().only
    prepare()
    for part in [parts[only]] if only else usual.values():
        part()


if __name__ == "__main__":
    main()
