"""`jump`: AVAL's rule fails."""

from collections.abc import Sequence
from statistics import median

from aval_continuity.project import Seam
from aval_continuity.results import Finding, Metrics, Size
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.phrases import crossing

_USUAL = 1.25  # a turn up to this many times its ring's median reads as one of the usual


def find(seam: Seam, figures: Metrics, other_turns: Sequence[Metrics]) -> Finding | None:
    """`other_turns` has the figures of the other cuts in the seam's ring."""
    if not aval_rule.fails(figures):
        return None
    colour, alpha = aval_rule.ratios(figures)
    ratio = max(colour, alpha)
    message = (
        f"The {'picture' if colour >= alpha else 'outline'} changes {'at least ' * (seam.kind == 'cut')}"
        f"{ratio:.2f}× as much {crossing(seam)} as in the frames around; "
        f"AVAL allows {aval_rule.LIMIT}×."
    )
    fix = "Make the two frames meet: leave from another frame, or change the artwork."
    if seam.kind == "loop":
        fix = "Set the range to one whole cycle, or change the artwork so that its end leads into its start."
    elif seam.is_cut:
        fix = "Watch the cut. If it reads badly, give it a pivot clip."
        if usual := median([_change(turn) for turn in other_turns] or [0]):
            relative = _change(figures) / usual
            verdict = "in line with" if relative <= _USUAL else "larger than"
            message += f" That is {verdict} the ring's other turns ({relative:.1f}× their median)."
    return Finding("jump", message, fix, size=Size(round(ratio, 2), "ratio"))


def _change(figures: Metrics) -> float:
    return figures.boundary_rms + figures.alpha_boundary_rms
