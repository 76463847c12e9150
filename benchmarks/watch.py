"""How soon `check --watch` answers a change, beside its first check."""

import json
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2

from benchmarks.timing import OURS, WORK, Command

Change = Callable[[Path, int], None]  # given the project file, and which change in turn this is


def move_portal(path: Path, turn: int) -> None:
    document = json.loads(path.read_text())
    used = {edge["from"] for edge in document.get("edges", []) if edge["start"]["type"] == "portal"}
    bodies = [state["bodyUnit"] for state in document["states"] if state["id"] in used or not used]
    unit = next(unit for unit in document["units"] if unit["id"] == bodies[-1])
    length, portals = unit["range"][1] - unit["range"][0], unit["ports"][0]["portalFrames"]
    free = [frame for frame in range(length) if frame not in portals]
    portals[:] = sorted([free[len(free) * (turn + 1) // 4], *portals[1:]])  # never to where it has been
    for edge in document.get("edges", []):
        if edge["start"]["type"] == "portal":
            edge["start"]["maxWaitFrames"] = 1000
    path.write_text(json.dumps(document))


def retouch_png(path: Path, turn: int) -> None:
    frames = sorted(path.parent.rglob("*.png"))
    picture = cv2.imread(file := str(frames[len(frames) * (turn + 1) // 5]), cv2.IMREAD_UNCHANGED)
    assert picture is not None
    picture[len(picture) // 2, :, 0] = turn
    cv2.imwrite(file, picture)


def seconds(project: Path, change: Change, *, page: bool = False) -> tuple[float, float]:
    """The first check, as a whole process; and the median of three more, from the save to the report."""
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        path = shutil.copytree(project.parent, Path(scratch, "project")) / project.name
        command: Command = [*OURS, "check", path, *["-o", f"{scratch}/report.html"] * page]
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        first, later = time.perf_counter() - start, []
        with subprocess.Popen(
            [*command, "--watch"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            assert process.stderr
            answers = (line for line in process.stderr if line.startswith(("Watching", "error")))
            for turn in range(-1, 3):
                if turn >= 0:
                    change(path, turn)
                start = time.perf_counter()
                if (answer := next(answers)).startswith("error"):
                    process.kill()
                    raise SystemExit(answer)
                later.append(time.perf_counter() - start)
            process.kill()
    return first, statistics.median(later[1:])
