"""`offset`: the picture jumps sideways, up or down."""

from collections.abc import Iterable, Iterator

import numpy as np

from aval_continuity import remedies
from aval_continuity.features.registration import Movement
from aval_continuity.remedies.sentences import way
from aval_continuity.results import Region, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.causes.estimates.extents import Extent, extents, whole_body
from aval_continuity.verdict.causes.estimates.movement import exact_movement, movements, whole_pixels
from aval_continuity.verdict.rings.detector import RingDetector
from aval_continuity.verdict.steps.context import StepContext

_LEAST = Threshold(0.5, "pixels", "visible")
_TRAVEL = Threshold(0.5, "subject heights: what goes further by degrees is motion, and no creep", "geometry")


def at_step(here: StepContext) -> Iterator[Hypothesis]:
    return (
        found for movement in movements(here, zoom=False) for found in offers(here, movement, extents(here))
    )


def proved(here: StepContext) -> Iterator[Hypothesis]:
    if (movement := exact_movement(here)) and not movement.is_a_zoom(here.grid.height):
        yield from offers(here, movement, extents(here))


def offers(here: StepContext, movement: Movement, places: Iterable[Extent]) -> Iterator[Hypothesis]:
    for extent in places:
        sign = here.grid.cell * (1 if extent.leaving else -1) * extent.of_jump(here)
        x, y = whole_pixels(movement.x * sign), whole_pixels(movement.y * sign)
        most = _TRAVEL * here.grid.height * here.grid.cell if extent.ramp else np.inf
        if _LEAST <= (distance := float(np.hypot(x, y))) < most:
            state = way(-x, -y).replace("right", "further right").replace("left", "further left")
            message = extent.sentence(here, state.replace("up", "higher").replace("down", "lower"))
            yield Hypothesis(
                remedies.Shift(**extent.frames, x=x, y=y), message, Size(round(distance, 1), "pixels")
            )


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
    proved=proved,
    in_ring=in_ring,
)
