"""A page on which the candidates of `loops` play side by side."""

import base64
from pathlib import Path

from aval_continuity.report.html import render_html
from aval_continuity.report.loops_text import describe, in_clip, loops_headline
from aval_continuity.report.shell import path_word
from aval_continuity.results.examination import Thumbnails
from aval_continuity.results.loops import Loops
from aval_continuity.words import printable


def render_loops_page(clip: Path, found: Loops, shown: Thumbnails, rate: float) -> str:
    pictures = [f"data:{shown.media_type};base64,{base64.b64encode(p).decode()}" for p in shown.pictures]
    frames = [list(positions.values()) for positions in shown.units.values()]
    return render_html(
        "loops.html",
        ("base.css", "loops.css"),
        "loops.js",
        title=printable(clip.name),
        headline=loops_headline(found),
        loops=[(loop, describe(loop), _command(clip, *loop.range)) for loop in found.loops],
        in_clip=in_clip,
        view=shown.view,
        data={
            "rate": rate,
            "pictures": pictures,
            "frames": frames,
            "starts": [loop.range[0] for loop in found.loops],
        },
    )


def _command(clip: Path, start: int, end: int) -> str:
    return printable(f"avl-continuity loops {path_word(clip)} --pick {start}:{end} -o loop-{start}-{end}")
