"""AVAL's own rule for a seam, reproduced so that we never pass what `avl compile` warns about."""

from itertools import pairwise

from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Point, Seam
from aval_continuity.project.seams import FrameKey
from aval_continuity.results import AvalVerdict, Exit, HardCut, Metrics

LIMIT = 1.5  # times the largest change near the seam
FLOOR = 1 / 255  # RMS; change below this counts as stillness
CLOSE_CALL = 0.05  # of the limit; each of the two figures in a ratio may be 2% from AVAL's


def metrics(measured: Measurements, origin: Point, entry: Point) -> Metrics:
    boundary = measured.difference(origin.key, entry.key)
    near = [measured.difference(*pair) for pair in _steps_near(origin, entry)]
    # The nearest-rank 95th percentile of at most 8 values is their maximum.
    colour = max((change.colour for change in near), default=0.0)
    alpha = max((change.alpha for change in near), default=0.0)
    pause = boundary.identical and max(colour, alpha) > FLOOR
    return Metrics(boundary.colour, boundary.alpha, colour, alpha, boundary.identical, pause)


def _steps_near(origin: Point, entry: Point) -> list[tuple[FrameKey, FrameKey]]:
    return [*pairwise(origin.lead_in()), *pairwise(entry.lead_out())]


def motion_near(measured: Measurements, seam: Seam) -> list[tuple[FrameKey, FrameKey]]:
    """The steps for which the rule takes two equal frames for a pause."""
    changes = {step: measured.difference(*step) for step in _steps_near(seam.origin, seam.entry)}
    return [step for step, change in changes.items() if max(change.colour, change.alpha) > FLOOR]


def yardsticks(figures: Metrics) -> tuple[float, float]:
    """The largest change near the seam, in colour and in alpha, but never less than stillness."""
    return max(figures.neighbor_p95, FLOOR), max(figures.alpha_neighbor_p95, FLOOR)


def ratios(figures: Metrics) -> tuple[float, float]:
    """The change in colour, and in alpha, across the seam, over the largest near it."""
    colour, alpha = yardsticks(figures)
    return figures.boundary_rms / colour, figures.alpha_boundary_rms / alpha


def fails(figures: Metrics) -> bool:
    colour, alpha = yardsticks(figures)
    # Multiplied out as AVAL does it: a quotient could round the other way on a tie.
    return figures.boundary_rms > LIMIT * colour or figures.alpha_boundary_rms > LIMIT * alpha


def is_close_call(measured: Measurements, seam: Seam) -> bool:
    """AVAL does not measure a hard cut, so there is nothing to agree with there."""
    figures = () if seam.kind == "cut" else ratios(metrics(measured, seam.origin, seam.entry))
    return abs(max(figures, default=0) / LIMIT - 1) < CLOSE_CALL


def verdict(measured: Measurements, seam: Seam) -> AvalVerdict:
    if seam.kind == "cut":
        return AvalVerdict("cut", None)
    figures = metrics(measured, seam.origin, seam.entry)
    return AvalVerdict("review" if fails(figures) or figures.repeated_endpoint_pause else "pass", figures)


def hard_cut(measured: Measurements, seam: Seam) -> HardCut:
    """The rule applied from every frame that a hard cut may leave."""

    def leave(origin: Point) -> Exit:
        figures = metrics(measured, origin, seam.entry)
        return Exit(origin.key[1], max(ratios(figures)), figures)

    exits = [leave(origin) for origin in seam.origins]
    return HardCut(min(exits, key=lambda e: e.ratio), max(exits, key=lambda e: e.ratio))


def kindest(measured: Measurements, seam: Seam) -> Metrics:
    """The figures that a seam is judged by: for a hard cut, those of its best frame."""
    if seam.kind == "cut":
        return hard_cut(measured, seam).best.metrics
    return metrics(measured, seam.origin, seam.entry)
