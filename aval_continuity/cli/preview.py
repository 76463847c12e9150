"""`preview`."""

import re
from pathlib import Path

import click

from aval_continuity.cli import shared
from aval_continuity.errors import UsageError
from aval_continuity.outputs import Output
from aval_continuity.project import load_playable
from aval_continuity.project.compiled.load import as_encoded
from aval_continuity.turns import TurnPolicy, script
from aval_continuity.words import count

_NAMED_COLOURS = {"black": "000000", "white": "ffffff", "grey": "808080", "gray": "808080"}


def _colour(text: str) -> tuple[int, int, int]:
    digits = _NAMED_COLOURS.get(text.lower(), text.removeprefix("#"))
    if not re.fullmatch(r"([0-9a-fA-F]{3}){1,2}", digits):
        raise UsageError(
            f"--background takes black, white, grey or a hex colour such as '#336699', not {text!r}"
        )
    red, green, blue = bytes.fromhex(digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))
    return red, green, blue


@click.command()
@click.argument("project_path", metavar="PROJECT", type=shared.PATH)
@click.argument("requests", metavar="STATE[@TICK]...", nargs=-1)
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
def preview(
    project_path: Path,
    requests: tuple[str, ...],
    output: Path,
    ring: str | None,
    turn_policy: TurnPolicy,
    background: str | None,
    slow: int,
    captions: bool,
    encoding: str | None,
    force: bool,
) -> None:
    """Make a video of what the player would show.

    STATE is requested when the one before has landed, and STATE@TICK while that tick is on screen.
    """
    if not requests and ring is None:
        raise UsageError("name the states to turn to, or a ring with --ring")
    project = load_playable(project_path)
    if encoding is not None:
        if project.bundle is None:
            raise UsageError(f"--encoding is for a bundle or an .avl file, and {project.path} is a project")
        project = as_encoded(project, project.bundle.find(encoding))
    start, cues = (None, []) if ring is None else script.ring_tour(project, ring)
    cues += [script.parse_cue(project, request) for request in requests]
    ticks = script.play(project, cues, turn_policy=turn_policy, initial_state=start)

    from aval_continuity.operations.preview import PREVIEW, Look, write_preview

    look = Look(None if background is None else _colour(background), slow, captions)
    with shared.progress_bar("Encoding frames") as progress:
        write_preview(project, ticks, Output(output, PREVIEW, force), look, progress)
    shared.tell(f"Wrote {output}: {count(len(ticks), 'frame')}, from {ticks[0].state} to {ticks[-1].state}")
