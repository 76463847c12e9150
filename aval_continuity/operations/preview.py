"""Play some requests and events, and make a video of that."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from aval_continuity.errors import UsageError
from aval_continuity.outputs import Output
from aval_continuity.project import ProjectLike, load_playable
from aval_continuity.project.compiled.load import as_encoded
from aval_continuity.turns import Tick, TurnPolicy, script

if TYPE_CHECKING:
    from aval_continuity.measure.run import Progress

_NAMED_COLOURS = {"black": "000000", "white": "ffffff", "grey": "808080", "gray": "808080"}


def preview(
    path: ProjectLike,
    cues: str | Sequence[str],
    output: str | os.PathLike[str],
    *,
    ring: str | None = None,
    turn_policy: TurnPolicy = "chain",
    background: str | None = None,
    slow: int = 1,
    captions: bool = False,
    encoding: str | None = None,
    force: bool = False,
    notes: list[str] | None = None,
    progress: "Progress | None" = None,
) -> list[Tick]:
    """Returns what each frame of the video shows. `cues` are states and events, such as `hover.enter@5`.

    `notes` gets a sentence for each event that was late, or did nothing.
    Raises what `check` does, and `RouteError`, `UsageError` or `OutputError`.
    """
    written = cues.split() if isinstance(cues, str) else cues
    if not written and ring is None:
        raise UsageError("name the states to turn to or the events to send, or a ring with --ring")
    if slow < 1:
        raise UsageError(f"slow must be at least 1, not {slow}")
    project = load_playable(path)
    if encoding is not None:
        if project.bundle is None:
            raise UsageError(f"--encoding is for a bundle or an .avl file, and {project.path} is a project")
        project = as_encoded(project, project.bundle.find(encoding))
    start, tour = (None, []) if ring is None else script.ring_tour(project, ring)
    tour += [script.parse_cue(project, text) for text in written]
    ticks = script.play(project, tour, turn_policy=turn_policy, initial_state=start, notes=notes)

    # Imported late: reading a project must not cost the start-up of PyAV and OpenCV.
    from aval_continuity.operations.preview_video import PREVIEW, PreviewStyle, write_preview

    style = PreviewStyle(None if background is None else _colour(background), slow, captions)
    write_preview(project, ticks, Output(Path(output), PREVIEW, force), style, progress)
    return ticks


def _colour(text: str) -> tuple[int, int, int]:
    digits = _NAMED_COLOURS.get(text.lower(), text.removeprefix("#"))
    if not re.fullmatch(r"([0-9a-fA-F]{3}){1,2}", digits):
        raise UsageError(
            f"--background takes black, white, grey or a hex colour such as '#336699', not {text!r}"
        )
    red, green, blue = bytes.fromhex(digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))
    return red, green, blue
