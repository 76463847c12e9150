"""`offset`: the picture jumps sideways, up or down."""

from collections.abc import Iterator

import numpy as np

from aval_continuity import remedies
from aval_continuity.remedies.sentences import way
from aval_continuity.results import Region, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.clip import Grid
from aval_continuity.verdict.extents import extents, whole_body
from aval_continuity.verdict.hypothesis import Cause, Hypothesis
from aval_continuity.verdict.movement import Jolt, jolts, whole_pixels
from aval_continuity.verdict.ring_detector import RingDetector
from aval_continuity.verdict.site import Site

_LEAST = Threshold(0.008, "subject heights", "visible")
_LEAST_PIXELS = Threshold(0.75, "pixels", "visible")
_STANDS_OUT = Threshold(1.6, "times the largest shift in the steps around")
_FAR = Threshold(0.2, "subject heights, beyond which a creep must be seen to be steady")
_MOST_ZOOM = Threshold(0.3, "of the shift, that a zoom may move the subject's ends by")


def at_step(site: Site) -> Iterator[Hypothesis]:
    grid = site.grid
    for jolt in jolts(site):
        (x, y, zoom), usual, plain, *_ = jolt
        distance = float(np.hypot(x, y))
        least = max(_LEAST * grid.height, _LEAST_PIXELS / grid.cell)
        along = abs(usual.x * x) / max(distance, 1e-9) + abs(usual.y * y) / max(distance, 1e-9)
        if (
            distance < max(least, _STANDS_OUT * along)
            or abs(zoom) * grid.height / 2 > _MOST_ZOOM * distance + usual.zoom * grid.height / 2
        ):
            continue
        for extent in extents(site):
            if extent.ramp and site.within_unit and _is_travel(jolt, extent.unit.length, grid):
                continue
            sign = grid.cell * (1 if extent.leaving else -1) * extent.of_jolt(site)
            moves = whole_pixels(x * sign), whole_pixels(y * sign)
            state = (
                way(-moves[0], -moves[1]).replace("right", "further right").replace("left", "further left")
            )
            message = extent.sentence(site, state.replace("up", "higher").replace("down", "lower"))
            remedy = remedies.Shift(**extent.frames, x=moves[0], y=moves[1])
            yield Hypothesis(
                remedy, message, Size(round(float(np.hypot(*moves)), 1), "pixels"), doubtful=not plain
            )


def _is_travel(jolt: Jolt, frames: int, grid: Grid) -> bool:
    """Whether the jump undoes the subject's own motion, cut short, and not a creep.

    A creep goes steadily against the jump, and the same on both sides of it.
    """
    jump = np.array(jolt.movement[:2])
    distance = float(np.hypot(*jump))
    # Each is 1 for a creep with no other motion.
    before, after = (-frames * np.dot(step[:2], jump) / distance**2 for step in (jolt.before, jolt.after))
    pans = not grid.has_outline and max(before, after) < -2
    is_unsteady = max(before, after) < 0.3 or abs(before - after) > 1.2
    return bool(pans or (distance > _FAR * grid.height and is_unsteady))


def in_ring(ring: RingDetector, state: int) -> Iterator[Hypothesis]:
    if ring.strength_in(state, "across", "down", "position") < 1:
        return
    x, y = (float(round(pixels)) for pixels in ring.displacement(state))
    figure, body = ring.figures[state], ring.clips[state].unit
    distance = float(np.hypot(x, y))
    message = (
        f"{body.id} stands {way(x, y)} from where the rest of the ring puts it "
        f"({distance / (ring.height * ring.grid.cell):.0%} of its height), so the subject jumps on a turn."
    )
    remedy = remedies.Shift(**whole_body(ring, state), x=0 - x, y=0 - y)
    yield Hypothesis(
        remedy, message, Size(round(distance), "pixels"), Region(*ring.grid.on_canvas(figure.box))
    )


CAUSE = Cause(
    "offset",
    "The picture jumps sideways, up or down.",
    harm=6,
    complexity=5,
    at_step=at_step,
    in_ring=in_ring,
)
