"""`colour`: brightness or tint jumps, across a seam or in one facing of a ring."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from aval_continuity.colours import delta_e
from aval_continuity.results import Finding, Size
from aval_continuity.verdict.lineup import DARK, Lineup
from aval_continuity.verdict.passage import Passage
from aval_continuity.verdict.phrases import crossing
from aval_continuity.verdict.smoothness import BRIGHTNESS, TINT, Misses, misses, odd_ones
from aval_continuity.verdict.stage import LUMINANCE

Stops = NDArray[np.float64]  # red, green, blue

_LEAST_CELLS, _MOST_CELLS = 8, 1500  # of the subject, to take its colour from
_LEAST_JUMP = 0.17  # stops, of brightness or between channels, across a seam...
_STANDS_OUT = 1.15  # ...on top of this many times the largest ordinary step
_LEAST_BRIGHTER, _BRIGHTER_SCORE = 0.55, 2.1  # stops and standard errors, for a facing
_LEAST_TINT, _TINT_SCORE = 0.24, 2.8
_VISIBLE, _VISIBLE_ON_A_BACKDROP = 2.0, 4.5  # ΔE; a backdrop bleeds into each facing differently
_HUES = ("redder", "greener", "bluer"), ("more cyan", "more magenta", "yellower")


def at_seam(passage: Passage) -> Finding | None:
    stage, origin, entry = passage.stage, passage.before[0], passage.after[0]

    @cache
    def inside(frame: int) -> NDArray[np.bool_]:
        cells = stage.inside(stage.cover([passage.keys[frame]]))[0]
        return np.asarray(cells if passage.heeded is None else cells & passage.heeded, bool)

    def colours(frame: int, where: NDArray[np.bool_]) -> Stops:
        cells = np.flatnonzero(where)
        light = stage.light([passage.keys[frame]]).reshape(-1, 4)[cells[:: cells.size // _MOST_CELLS + 1]]
        return np.asarray(light[:, :3] / np.maximum(light[:, 3:], 1e-4) + DARK, np.float64)

    def cell_by_cell(a: int, b: int) -> Stops:
        """A small patch does not move this median, though a fast limb may."""
        shared = inside(a) & inside(b)
        return (
            np.median(np.log2(colours(b, shared) / colours(a, shared)), axis=0)
            if shared.any()
            else overall(a, b)
        )

    def overall(a: int, b: int) -> Stops:
        """Motion does not move this mean, though a bright patch may."""
        first, second = (np.sqrt(colours(frame, inside(frame))).mean(axis=0) for frame in (a, b))
        return np.asarray(2 * np.log2(second / first), np.float64)

    if min(inside(origin).sum(), inside(entry).sum()) < _LEAST_CELLS:
        return None
    local, whole = cell_by_cell(origin, entry), overall(origin, entry)
    jump = (local + whole) / 2
    if max(_parts(jump)) < _LEAST_JUMP / 2 or local @ whole < 0.35 * (whole @ whole):
        return None
    shown = [step for step in passage.steps if min(inside(frame).sum() for frame in step) >= _LEAST_CELLS]
    steps = np.array([(cell_by_cell(*step) + overall(*step)) / 2 for step in shown] or [np.zeros(3)])
    trend = np.median(steps, axis=0)  # a fade that runs on through the seam is no jump
    ordinary = np.max([_parts(step - trend) for step in steps], axis=0)
    sizes = np.minimum(_parts(jump - trend), np.multiply(_parts(jump), 1.3))
    if not (sizes > _LEAST_JUMP + _STANDS_OUT * ordinary).any():
        return None
    seam = passage.seam
    if not (described := _describe(colours(origin, inside(origin)).mean(axis=0), jump, _VISIBLE)):
        return None
    text, size = described
    fix = f"Match the exposure and grade of {seam.origin.unit.id} and {seam.entry.unit.id} where they meet."
    if seam.kind == "loop":
        fix = (
            f"Remove the drift in lighting or grade over {seam.origin.unit.id}, so that it ends as it starts."
        )
    return Finding("colour", f"The picture turns {text} {crossing(seam)}.", fix, seam.origin.unit.id, size)


def in_ring(lineup: Lineup, trusted: list[int]) -> dict[int, Finding]:
    """Findings by position in the ring."""
    figures, cyclic = lineup.figures, lineup.ring.cyclic
    brightness, tint = np.array([f.brightness for f in figures]), np.array([f.tint for f in figures])

    def judge(states: list[int]) -> Misses:
        bright = misses(brightness, cyclic, BRIGHTNESS, states)
        red, blue = (misses(tint[:, channel], cyclic, TINT, states) for channel in (0, 1))
        hue = np.column_stack([red.size, np.zeros(len(figures)), blue.size])
        stops = hue + (bright.size - hue @ LUMINANCE)[:, None]
        tinted = np.hypot(red.score, blue.score) / _TINT_SCORE * (np.ptp(hue, axis=1) > _LEAST_TINT)
        brighter = bright.score / _BRIGHTER_SCORE * (np.abs(bright.size) > _LEAST_BRIGHTER)
        return Misses(stops, np.maximum(tinted, brighter))

    found = {}
    visible = _VISIBLE_ON_A_BACKDROP if lineup.stage.backdrop else _VISIBLE
    for index, stops in odd_ones(judge, trusted, cyclic).items():
        body = figures[index].body.id
        if not (described := _describe(figures[index].colour / np.exp2(stops), stops, visible)):
            continue
        text, size = described
        message = f"{body} is {text} than the ring suggests, so it flashes on a turn."
        fix = f"Render {body} again with the lighting, exposure and grade of its neighbours."
        found[index] = Finding("colour", message, fix, body, size)
    return found


def _parts(stops: Stops) -> tuple[float, float]:
    """The change in brightness, and in tint."""
    return abs(float(stops @ LUMINANCE)), float(np.ptp(stops))


def _describe(colour: NDArray[np.float64], stops: Stops, visible: float) -> tuple[str, Size] | None:
    """`colour` is linear RGB before the change. None if the change is too faint to see."""
    difference = delta_e(colour, colour * np.exp2(stops))
    if difference < visible:
        return None
    brightness, tint = _parts(stops)
    if brightness >= tint:
        way = "brighter" if stops @ LUMINANCE > 0 else "darker"
        return f"{brightness:.1f} stops {way} (ΔE {difference:.0f})", Size(round(brightness, 2), "stops")
    hue = stops - stops.mean()
    channel = int(np.abs(hue).argmax())
    return f"{_HUES[int(hue[channel] < 0)][channel]} (ΔE {difference:.0f})", Size(
        round(difference, 1), "deltaE"
    )
