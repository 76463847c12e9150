"""Draw the docs' pictures from the fixture: `python -m docs.make_pictures`. Needs Chromium on PATH."""

import shutil
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageSequence
from playwright.sync_api import sync_playwright

from aval_continuity import Project, SeamResult, check, init, load_project, preview
from aval_continuity.cli.main import main as run_command
from aval_continuity.media import source_reader
from aval_continuity.project import list_seams
from aval_continuity.project.editing import with_portals
from aval_continuity.project.seams import inside_seam
from benchmarks.accuracy.cases import write_cases
from training.art.library import Artwork
from training.pictures import Picture, premultiplied

FIXTURE = Path("fixtures/eight-way-facing")
PICTURES = Path("docs/pictures")
_PAPER, _SEAM = 238, (31, 95, 214)


def frames(project: Project, source: str, numbers: range) -> Picture:
    pictures = source_reader(project, source).read(numbers)
    return np.array([picture.load().rgba(project.width, project.height) for picture in pictures])


def draw_strip(project: Project, result: SeamResult, code: str) -> None:
    """Three frames on each side of the seam, with a line between, and the finding's region."""
    unit = project.units[result.to.unit]
    inside = inside_seam(unit, (result.to.frame or 0) - unit.start)
    seam = next((seam for seam in list_seams(project) if seam.id == result.id), inside)
    region = next((finding.region for finding in result.findings if finding.code == code), None)
    cells = []
    for source, number in (*seam.origin.lead_in(3), *seam.entry.lead_out(3)):
        (rgba,) = frames(project, source, range(number, number + 1))
        cell = (_PAPER + (rgba[..., :3] - np.float32(_PAPER)) * rgba[..., 3:] / 255).astype(np.uint8)
        if region and code == "pop":
            cv2.rectangle(
                cell, (region.x - 2, region.y - 2, region.width + 4, region.height + 4), (255, 45, 85), 2
            )
        elif code in ("offset", "scale"):
            cv2.line(cell, (project.width // 2, 0), (project.width // 2, project.height), (150, 150, 150))
        cells.append(cell)
    strip = np.hstack([*cells[:3], np.full((project.height, 4, 3), _SEAM, np.uint8), *cells[3:]])
    small = cv2.resize(strip[..., ::-1], None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(PICTURES / f"{code}.webp"), small, [cv2.IMWRITE_WEBP_QUALITY, 85])


def draw_findings(scratch: Path) -> None:
    fixture = load_project(FIXTURE)
    bodies = [fixture.states[state].body for state in fixture.rings[0].states]
    takes = [
        list(map(premultiplied, frames(fixture, body.source, range(body.start, body.end)))) for body in bodies
    ]
    examples: dict[str, tuple[Project, SeamResult]] = {}
    for seed in range(12):
        for case in write_cases(scratch / str(seed), Artwork("cast", "fixture", takes), takes[0], seed):
            if case.truth and not case.lossy and (code := case.truth.codes[0]) not in (*examples, "mismatch"):
                for seam in check(case.path).seams:
                    if any(finding.code == code for finding in seam.findings):
                        examples.setdefault(code, (load_project(case.path), seam))
    for name, example in examples.items():
        draw_strip(*example, name)


def draw_page(scratch: Path) -> None:
    run_command(["check", str(FIXTURE), "-o", str(scratch / "report.html")])
    _run_batch(scratch)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 860}, reduced_motion="reduce")
        page.goto((scratch / "report.html").as_uri())
        page.wait_for_selector("#caption:not(:empty)")
        page.screenshot(path=PICTURES / "page.png")
        page.set_viewport_size({"width": 1280, "height": 510})
        page.goto((scratch / "seams" / "index.html").as_uri())
        page.screenshot(path=PICTURES / "index.png")


def _run_batch(scratch: Path) -> None:
    """The fixture four times: as it is, with a blank frame, with its portal mended, and approved."""
    cast = {
        name: shutil.copytree(FIXTURE, scratch / "cast" / name) for name in ("hero", "guide", "rival", "twin")
    }
    blank = cast["guide"] / "frames" / "frame-0029.png"
    cv2.imwrite(str(blank), np.zeros_like(cv2.imread(str(blank), cv2.IMREAD_UNCHANGED)))
    mended = with_portals(load_project(FIXTURE), {("walk_nw.body", "default"): (11,)})
    (cast["rival"] / "motion.json").write_bytes(mended.content)
    run_command(["approve", str(cast["twin"]), "--all"])
    run_command(["batch", str(scratch / "cast"), "--out", str(scratch / "seams"), "--no-cache"])


def draw_hover(scratch: Path) -> None:
    made = init("fixtures/hover/take.mp4", scratch / "hover")
    with Image.open(made.contact_sheet) as sheet:
        sheet.convert("RGB").quantize().save(PICTURES / "hover-sheet.png", optimize=True)
    preview(made.path, "hover.enter@20 hover.leave@60", scratch / "hover.apng")
    with Image.open(scratch / "hover.apng") as video:
        first, *rest = (frame.convert("RGB").resize((160, 160)) for frame in ImageSequence.Iterator(video))
    delay = round(1000 / made.frame_rate)
    first.save(PICTURES / "hover.webp", save_all=True, append_images=rest, duration=delay, quality=70)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        draw_findings(Path(scratch))
        draw_page(Path(scratch))
        turn = Path(scratch, "turn.apng")
        run_command(["preview", str(FIXTURE), "walk_e", "--captions", "-o", str(turn)])
        shutil.copyfile(turn, PICTURES / "turn.png")  # under this name, code hosts show it moving
        draw_hover(Path(scratch))


if __name__ == "__main__":
    main()
