"""`preview`."""

from pathlib import Path
from typing import Any

import click

from aval_continuity.cli import shared
from aval_continuity.words import count


@click.command()
@click.argument("project_path", metavar="PROJECT", type=shared.PATH)
@click.argument("requests", metavar="STATE|EVENT[@TICK]...", nargs=-1)
@click.option(
    "--output", "-o", type=shared.PATH, required=True, metavar="VIDEO", help="A .mp4, .webm or .apng."
)
@click.option("--ring", metavar="ID", help="Go once round this ring each way, before any STATE.")
@click.option("--turn-policy", type=click.Choice(["chain", "direct"]), default="chain", show_default=True)
@click.option("--background", metavar="COLOUR", help="Flatten onto this colour.  [default for .mp4: grey]")
@click.option("--slow", type=click.IntRange(1, 60), default=1, metavar="N", help="Play N times slower.")
@click.option("--captions", is_flag=True, help="Name the state, frame and seam below the picture.")
@click.option(
    "--encoding", metavar="CODEC[/RENDITION]", help="Of a bundle.  [default: a browser's first choice]"
)
@shared.force_option
def preview(project_path: Path, requests: tuple[str, ...], output: Path, **options: Any) -> None:
    """Make a video of what the player would show.

    STATE is requested when the one before has landed, and STATE@TICK while that tick is on screen. An
    EVENT, such as hover.enter@5, is sent likewise.
    """
    from aval_continuity.operations import preview as showing

    notes: list[str] = []
    with shared.progress_bar("Encoding frames") as progress:
        ticks = showing.preview(project_path, requests, output, **options, notes=notes, progress=progress)
    for note in notes:
        shared.tell(f"note: {note}")
    shared.tell(f"Wrote {output}: {count(len(ticks), 'frame')}, from {ticks[0].state} to {ticks[-1].state}")
