"""Set AVAL's own analyser up to measure a project's seams. It is handed decoded frames, which favours it."""

import json
import subprocess
import tarfile
from pathlib import Path

from aval_continuity import check, load_project
from aval_continuity.media import source_reader
from aval_continuity.project import list_seams
from benchmarks.timing import WORK, Command

PACKAGE = "@pixel-point/aval-compiler@1.1.0"


def _analyser() -> Path:
    module = WORK / "package" / "dist" / "compile" / "seam-analysis.js"
    if not module.exists():
        name = subprocess.check_output(["npm", "pack", "--silent", PACKAGE], cwd=WORK, text=True).strip()
        with tarfile.open(WORK / name) as archive:
            archive.extractall(WORK, filter="data")
    return module


def analyser_command(path: Path, scratch: Path) -> Command:
    """The command also fails if AVAL's boundary figures differ from ours."""
    project = load_project(path)
    (source,) = project.sources
    seams = list_seams(project)
    numbers = sorted({number for seam in seams for _, number in seam.window})
    with (scratch / "frames.rgba").open("wb") as file:
        for pending in source_reader(project, source).read(numbers):
            file.write(pending.load().rgba(project.width, project.height).tobytes() * len(pending.numbers))
    job = {
        "analyser": str(_analyser()),
        "pixels": str(scratch / "frames.rgba"),
        "width": project.width,
        "height": project.height,
        "seams": [
            {
                "slots": [numbers.index(number) for _, number in seam.window],
                "boundaryAfter": len(seam.origin.lead_in()) - 1,
                "expected": result.aval.metrics.boundary_rms,
            }
            for seam, result in zip(seams, check(project).seams, strict=True)
            if result.aval.metrics
        ],
    }
    (scratch / "job.json").write_text(json.dumps(job))
    return ["node", Path(__file__).with_suffix(".mjs"), scratch / "job.json"]
