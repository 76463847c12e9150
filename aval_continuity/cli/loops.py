"""`loops`."""

import os
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import click

from aval_continuity.cli import shared
from aval_continuity.operations import loops as finding
from aval_continuity.outputs import Kind, Output, new_folder
from aval_continuity.project.starter import DEFAULT_RATE
from aval_continuity.report.formats import REPORT
from aval_continuity.report.json_format import to_json
from aval_continuity.report.loops_page import render_loops_page
from aval_continuity.report.loops_text import render_loops

_PAGE = Kind("a page", {suffix: mark for suffix, mark in REPORT.marks.items() if suffix.startswith(".htm")})
_LENGTH = click.IntRange(3, finding.MOST_FRAMES)


@click.command()
@click.argument("clip", type=shared.PATH)
@click.option(
    "--min",
    "shortest",
    type=_LENGTH,
    default=finding.SHORTEST,
    metavar="FRAMES",
    help=f"The shortest loop.  [default: {finding.SHORTEST}]",
)
@click.option(
    "--max",
    "longest",
    type=_LENGTH,
    metavar="FRAMES",
    help=f"The longest loop.  [default: {finding.LONGEST}, or twice --min]",
)
@click.option(
    "--pick", metavar="START:END", help="Take this range, which leaves out its end, and search no other."
)
@shared.text_or_json_option
@click.option(
    "--output",
    "-o",
    type=shared.PATH,
    metavar="FOLDER",
    help="Write a project with the best loop, or the one picked.",
)
@click.option("--page", type=shared.PATH, metavar="FILE.html", help="Write a page on which they all play.")
@shared.force_option
@shared.jobs_option
def loops(
    clip: Path,
    shortest: int,
    longest: int | None,
    pick: str | None,
    format_name: str,
    output: Path | None,
    page: Path | None,
    force: bool,
    jobs: int | None,
) -> None:
    """Find where to cut a clip so that it loops.

    CLIP is a MOV, MP4, WebM, MKV, GIF, APNG or WebP file, or a folder of numbered PNG frames.
    """
    if written := Output(page, _PAGE, force) if page else None:
        written.vet(filter(None, (clip, output)))
    with new_folder(output) if output else nullcontext() as folder:  # which appears only if the page does
        with shared.progress_bar("Decoding frames") as progress:
            found = finding.loops(
                clip,
                shortest=shortest,
                longest=longest,
                pick=pick,
                output=folder,
                jobs=jobs,
                progress=progress,
            )
        if written:
            text = render_loops_page(clip, found, *finding.pictures_of(clip, found, jobs))
            (_within(written, output, folder) if output and folder else written).write(text)
    shared.emit(to_json(found) if format_name == "json" else render_loops(found, shared.terminal_width()))
    if output and clip.is_dir():
        shared.tell(
            f"note: frames have no rate, so the project's frameRate is {DEFAULT_RATE}. Correct it there."
        )
    for path in filter(None, (output, page)):
        shared.tell(f"Wrote {path}")


def _within(page: Output, output: Path, scratch: Path) -> Output:
    """A page that lies in the new folder is made along with the rest of it."""
    file, folder = (Path(os.path.realpath(path)) for path in (page.path, output))
    return replace(page, path=scratch / file.relative_to(folder)) if file.is_relative_to(folder) else page
