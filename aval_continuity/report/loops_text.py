"""`loops`, for a terminal."""

import re

from aval_continuity.report.text import heading, join_sections, paragraph, styled_status
from aval_continuity.results.loops import Loop, Loops, left_out
from aval_continuity.words import count

_FRAMES = re.compile(r"\b[Ff]rames? \d+(?:(?:, | to | and )\d+\b(?![.%]\d|%| frames?| pixels?))*")


def loops_headline(found: Loops) -> str:
    best = found.loops[0]
    if found.picked:
        return f"{list(best.range)} {'loops cleanly' if best.status == 'pass' else 'does not loop cleanly'}"
    if not best.moves:
        return "Nothing moves in this clip, so any range of it is as good as another"
    if found.made_as_loop and best.status == "pass":
        return f"This clip is a loop already: {list(best.range)}"
    if found.made_as_loop and any(loop.status == "pass" for loop in found.loops):
        return f"This clip seems made as a loop, {list(best.range)}, but it has faults"
    if best.status != "pass":
        return f"No range of this clip loops cleanly. The nearest is {list(best.range)}"
    return f"The best loop is {list(best.range)}"


def describe(loop: Loop) -> str:
    return f"{count(loop.range[1] - loop.range[0], 'frame')}, with a gap of {loop.gap:.2f} steps"


def in_clip(message: str, loop: Loop) -> str:
    """A finding counts frames from its unit's start. This counts them as the loop's range does."""
    start, end = loop.range

    def shifted(frames: re.Match[str]) -> str:
        return re.sub(r"\d+", lambda number: str(start + int(number[0])), frames[0])

    return _FRAMES.sub(shifted, message).replace(f"loop-{start}-{end}", "the clip")


def render_loops(found: Loops, width: int | None = None) -> str:
    lines = []
    for loop in found.loops:
        lines.append(f"{list(loop.range)} — {styled_status(loop.status)}  ({describe(loop)})")
        causes = [finding for finding in loop.findings if finding.code != "jump"] or loop.findings
        lines += [
            paragraph(f"{finding.code}: {in_clip(finding.message, loop)}", 4, width, 2)
            for finding in causes[:3]
        ]
    searched = f"Searched {count(found.frames, 'frame')} in {count(len(found.cuts) + 1, 'shot')}."
    closing = [] if found.picked else [f"{searched} A range leaves out its end."]
    if len(found.loops) > 1:
        closing.append(
            "To write another than the first, give --pick {}:{} with -o.".format(*found.loops[1].range)
        )
    if not found.picked and all(loop.status != "pass" for loop in found.loops):
        closing.append("To close the clip as it is, run init on it, and then fix with --blend.")
    if outside := left_out(found.loops[0].range, found.frames):
        why = ": the last picture repeats the first" * found.made_as_loop
        closing.insert(0, f"{list(found.loops[0].range)} leaves out {outside}{why}.")
    return join_sections([[heading(loops_headline(found))], lines, closing])
