"""`jump`: AVAL's rule fails."""

from collections.abc import Sequence
from statistics import median

import numpy as np
from msgspec import structs

from aval_continuity.project import Seam
from aval_continuity.project.seams import WINDOW
from aval_continuity.results import Finding, Metrics, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.cause import Cause
from aval_continuity.verdict.phrases import crossing
from aval_continuity.verdict.steps.context import StepContext

_IN_LINE = Threshold(2.0, "times the median change across the ring's other cuts")
_HABIT = 2  # other steps as large


def find(seam: Seam, figures: Metrics, other_cuts: Sequence[Metrics]) -> Finding | None:
    """`other_cuts` has the figures of the other cuts in the seam's ring.

    A cut in line with them is no fault.
    """
    if not aval_rule.fails(figures):
        return None
    colour, alpha = aval_rule.ratios(figures)
    ratio, is_from_any = max(colour, alpha), len(seam.origins) > 1
    shown = max(ratio, aval_rule.LIMIT + 0.01)  # or it would be rounded to the limit itself
    message = (
        f"The {'picture' if colour >= alpha else 'outline'} changes {'at least ' * is_from_any}"
        f"{shown:.2f}× as much {crossing(seam)} as in the frames around; "
        f"AVAL allows {aval_rule.LIMIT}×."
    )
    fix = "Make the two frames meet: leave from another frame, or change the artwork."
    if seam.kind == "loop":
        fix = "Set the range to one whole cycle, or change the artwork so that its end leads into its start."
    elif seam.is_cut:
        of_hard_cut = "make it leave by a portal" if is_from_any else "end it nearer the pose that follows"
        remedy = of_hard_cut if seam.kind == "cut" else "give it a pivot clip"
        fix = f"Watch the cut. If it reads badly, {remedy}; if not, approve it."
        if usual := median([_change(cut) for cut in other_cuts] or [0]):
            if (relative := _change(figures) / usual) <= _IN_LINE:
                return None
            message += f" That is {relative:.1f}× the median of the ring's other cuts."
    return CAUSE.finding(message, fix, size=Size(round(ratio, 2), "ratio"))


def as_noise(finding: Finding) -> Finding:
    """Where the two frames are one picture, and differ by noise that is too faint to be a `pulse`."""
    fix = (
        "The frames differ only in faint noise, which few would see. "
        "Export the clips at a higher quality, or approve it."
    )
    return structs.replace(finding, fix=fix)


def is_between_holds(figures: Metrics) -> bool:
    return max(aval_rule.yardsticks(figures)) <= aval_rule.FLOOR


def as_habit(finding: Finding, here: StepContext) -> Finding:
    """Where the pictures are held for all of AVAL's window, its rule fails even an ordinary step."""
    others = np.delete(here.window.paces, here.step)
    if (aval_rule.LIMIT * others > here.window.paces[here.step]).sum() < _HABIT:
        return finding
    fix = (
        f"The step is like others nearby, but AVAL sees only {WINDOW} frames on each side, and the pictures "
        "are held so long. Approve it; or lower the frame rate, as init's --fps does, to shorten the holds."
    )
    return structs.replace(finding, fix=fix)


def _change(figures: Metrics) -> float:
    return figures.boundary_rms + figures.alpha_boundary_rms


CAUSE = Cause("jump", "The picture changes more than AVAL's rule allows.", harm=1)
