"""`init`."""

from pathlib import Path
from typing import Any

import click

from aval_continuity.cli import shared
from aval_continuity.operations import init as starting
from aval_continuity.report.init_text import render_new_project


@click.command()
@click.argument("art", nargs=-1, required=True, type=shared.PATH, callback=shared.expand_wildcards)
@click.option(
    "--output", "-o", type=shared.PATH, required=True, metavar="FOLDER", help="A new or empty folder."
)
@click.option(
    "--as",
    "kind",
    type=click.Choice(["loop", "hover", "toggle"], case_sensitive=False),
    help="What to make.  [default: from the names, and from which ends meet]",
)
@shared.cuts_option
@shared.max_wait_option
@click.option("--cell", metavar="WxH", help="A sheet's cell size.  [default: from its gutters]")
@click.option("--spacing", type=click.IntRange(0), default=0, metavar="PIXELS", help="The gap between cells.")
@click.option(
    "--by",
    type=click.Choice(["rows", "columns"], case_sensitive=False),
    help="Whether a sheet's facings are its rows or its columns.",
)
@click.option(
    "--facings",
    metavar="n,ne,...",
    help="The facings, in the art's order; or none.  [default: from the names, or else by likeness]",
)
@click.option("--fps", metavar="RATE", help="The frame rate.  [default: the art's own, or else 24]")
@click.option(
    "--only", default="", metavar="NAME,...", help="Take only loops with one of these in their name."
)
@shared.columns_option
@click.option(
    "--once", default="", metavar="NAME,...", help="Actions that play once, and then return to rest."
)
@click.option("--pingpong", default="", metavar="NAME,...", help="Actions that play there and back.")
@click.option(
    "--loop", default="", metavar="NAME,...", help="Actions that loop, though their tags have a repeat."
)
@click.option(
    "--no-ring", default="", metavar="NAME,...", help="Actions that do not turn, to leave room for edges."
)
@shared.jobs_option
def init(art: tuple[Path, ...], output: Path, **options: Any) -> None:
    """Make a project from an artist's files, and check it.

    ART is a sprite sheet, a sheet's JSON from Aseprite or TexturePacker, a MOV, MP4, WebM, MKV, GIF, APNG or
    WebP clip, or a folder of these or of numbered frames.

    Clips with names such as idle, hover-in, hover-loop and hover-out make a hover, and so does one take that
    has all of those.
    """
    with shared.progress_bar("Reading frames") as progress:
        made = starting.init(art, output, **options, progress=progress)
    shared.emit(render_new_project(made, shared.terminal_width()))
