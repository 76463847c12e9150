"""How long `fix` takes, against `check` and one encode of what it changed. docs/speed.md has the figures."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from aval_continuity import load_project
from aval_continuity.media import source_reader
from aval_continuity.media.encode import FORMATS, Picture, write_video
from aval_continuity.media.reencode import Coarsening, VideoForm, frame_like, write_like
from benchmarks.timing import OURS, WORK, prepare, print_table, race, run_once

_OUTPUT = WORK / "fixed"


def _copy(project: Path, name: str, change: Callable[[str, int, Picture], Picture], times: int = 1) -> Path:
    """With each frame of each clip changed, on a canvas so many times as large."""
    if not (path := WORK / name / "motion.json").exists():
        (path.parent / "clips").mkdir(parents=True, exist_ok=True)
        for clip in (project / "clips").iterdir():
            with av.open(str(clip)) as container:
                frames = (
                    frame.to_ndarray(format="rgba").astype(np.uint8) for frame in container.decode(video=0)
                )
                pictures = (change(clip.stem, number, frame) for number, frame in enumerate(frames))
                write_video(path.parent / "clips" / clip.name, FORMATS[".mp4"], pictures, Fraction(24))
        document = json.loads((project / "motion.json").read_bytes())
        for size in (document["canvas"], *(r for each in document["encodings"] for r in each["renditions"])):
            size["width"], size["height"] = times * size["width"], times * size["height"]
        path.write_text(json.dumps(document))
    return path.parent


def _enlarged(project: Path) -> Path:
    def change(_clip: str, _number: int, frame: Picture) -> Picture:
        return np.asarray(cv2.resize(frame, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC), np.uint8)

    return _copy(project, f"{project.name}-1080p", change, 3)


def _with_blanks(project: Path, blanks: int) -> Path:
    def change(clip: str, number: int, frame: Picture) -> Picture:
        is_blank = clip == "hover-loop" and number in range(6, 6 + 4 * blanks, 4)
        return frame * np.array([0, 0, 0, 1], np.uint8) if is_blank else frame

    return _copy(project, f"{project.name}-{blanks}-blanks", change)


def _encoding_seconds(output: Path, units: Iterable[str]) -> float:
    """To encode these units again, as they are."""
    project, seconds = load_project(output), 0.0
    for unit in (project.units[name] for name in units):
        like = VideoForm.of(project.media_path(project.sources[unit.source]))
        pictures = source_reader(project, unit.source).read(range(unit.length))
        planes, start = [picture.planes for picture in pictures if picture.planes], time.perf_counter()
        frames = (frame_like(like, each) for each in planes)
        write_like(like, WORK / "encoded.mp4", frames, project.frame_rate, Coarsening())
        seconds += time.perf_counter() - start
    return seconds


def _row(name: str, project: Path, *options: str) -> list[str]:
    command = [*OURS, "fix", project, "-o", _OUTPUT, *options]
    checked = race({"check": [*OURS, "check", project]}, 3)["check"]
    shutil.rmtree(_OUTPUT, ignore_errors=True)
    fixed = run_once(command)
    shutil.rmtree(_OUTPUT)
    said = json.loads(subprocess.check_output([*command, "--format", "json"], stderr=subprocess.DEVNULL))
    encoding = _encoding_seconds(_OUTPUT, (unit["unit"] for unit in said["units"] if unit["media"]))
    before, after = (sum(file.stat().st_size for file in top.rglob("*.mp4")) for top in (project, _OUTPUT))
    return [
        " ".join([name, *options]),
        str(len(said["changes"])),
        *(f"{seconds:.1f} s" for seconds in (fixed.seconds, checked.seconds, encoding)),
        f"{(fixed.seconds - encoding) / checked.seconds:.1f}",
        f"{after / before:.1f}×",
        f"{fixed.megabytes:.0f} MB",
    ]


def main() -> None:
    prepare()
    hover = Path(os.environ["AVL_CORPUS"]).parent / "hover"
    generated = hover / "rabbit-generated"
    rows: dict[str, Callable[[str], list[str]]] = {
        "orb-short": lambda name: _row(name, hover / name, "--blend", "8"),
        "rabbit-dark": lambda name: _row(name, hover / name),
        "rabbit-generated": lambda name: _row(name, generated),
        "The same,": lambda name: _row(name, generated, "--blend", "8"),
        "The same, at 1080p": lambda name: _row(name, _enlarged(generated)),
        "2 blank frames": lambda name: _row(name, _with_blanks(hover / "rabbit", 2)),
        "20 blank frames": lambda name: _row(name, _with_blanks(hover / "rabbit", 20)),
    }
    header = [
        "Project",
        "Changes",
        "`fix`",
        "`check`",
        "One encode",
        "Checks, beyond it",
        "Video",
        "Peak memory",
    ]
    print_table(
        header, [row(name) for name, row in rows.items() if all(word in name for word in sys.argv[1:])]
    )


if __name__ == "__main__":
    main()
