"""`glitch`: one frame or a few do not belong with their neighbours, or a unit has no picture at all."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity import remedies
from aval_continuity.features.images import cosine
from aval_continuity.features.step_measures import MEASURES
from aval_continuity.project import Point, Project, Unit
from aval_continuity.remedies import Remedy
from aval_continuity.remedies.sentences import fix_for
from aval_continuity.results import Finding, Region, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.bars import strength_of
from aval_continuity.verdict.detector import LONGEST_EXCURSION, excursion_of
from aval_continuity.verdict.flourish import unusual_change
from aval_continuity.verdict.hypothesis import Cause, Hypothesis
from aval_continuity.verdict.site import Site
from aval_continuity.verdict.strays import Stray
from aval_continuity.verdict.window import Shot

_STRAYS = Threshold(0.6, "strength of the frames' distance from both neighbours")
_STRAYS_ENOUGH = Threshold(0.25, "of the break's strength")
_NEARLY_AS_MUCH = Threshold(0.8, "of the strength of the run that strays most")
_UNDONE = Threshold(0.5, "of the step, that may be left from before the frames to after them")
_BOTH_ENDS = Threshold(0.35, "of the step's strength")
_MOSTLY = Threshold(0.75, "of the step's strength")
_UNDOES = Threshold(-0.5, "cosine between the step into a long stretch of frames and the step out")
_MINORITY = Threshold(0.45, "of the frames; any more are as much the footage as the rest are", "geometry")
_CARD = Threshold(0.1, "of how far the footage moves meanwhile, within which a stretch is one still picture")
_BLANK = Threshold(0.02, "sRGB, from 0 to 1, within which a frame is one flat colour", "visible")
_NOTHING_LEFT = Threshold(0.3, "strength of a step across the frames, below which none is better")
_LONGEST = 6  # frames
_TRIED = 5  # runs of frames

# What a viewer would say of the frames, by the measure in which they stray most.
_SYMPTOMS = {
    "area": "part of the picture is missing or extra",
    "brightness": "the brightness jumps",
    "exposure": "the brightness jumps",
    "levels": "the brightness jumps",
    "hue": "the colour jumps",
    "place": "the subject jumps",
    "tint": "the colour jumps",
    "contrast": "the contrast jumps",
    "sharpness": "the sharpness jumps",
    "centre": "the subject jumps",
}


def at_step(site: Site) -> Iterator[Hypothesis]:
    if not site.is_suspect:
        return
    if stray := site.detector.stray_at(site.step):
        yield from _astray(site, stray)
    yield from _stretch(site)
    for run in _runs(site)[:_TRIED]:
        shots = [site.window.shot(run.into + offset) for offset in range(1, run.frames + 1)]
        if len({shot.unit.id for shot in shots}) == 1:
            message, region = _message(shots, run.measure), _region(site, run.into, run.frames)
            for remedy in _remedies(site, shots, run.into):
                yield Hypothesis(
                    remedy, message, Size(run.frames, "frames"), region, doubtful=not run.is_seen
                )


class _Run(NamedTuple):
    """Frames from step `into` on. `left` is the strength of a step straight across them."""

    into: int
    frames: int
    strays: float
    measure: str  # in which they stray most
    left: float
    is_seen: bool


def _runs(site: Site) -> list[_Run]:
    """Of those that stray most and leave nothing behind, the shortest comes first."""
    window, detector, runs = site.window, site.detector, []
    for frames in range(1, min(_LONGEST, window.size // 2 - 1) + 1):
        for into in range(site.step - frames, site.step + 1):
            if not (window.has(into, into + frames) and _comes_back(site, into, frames)):
                continue
            ratios = detector.detour(into, frames)
            strays = float(strength_of(ratios, excursion_of(frames)))
            if strays > max(_STRAYS, _STRAYS_ENOUGH * site.strength):
                left, measure = (
                    float(strength_of(detector.bridged(into, frames))),
                    MEASURES[int(ratios.argmax())],
                )
                runs.append(_Run(into, frames, strays, measure, left, _is_seen(site, into, frames)))
    most = max((run.strays for run in runs if run.left < 1), default=0)

    def rank(run: _Run) -> tuple[bool, float, int]:
        left = 0 if run.is_seen and run.left < 1 else run.left
        return run.strays < _NEARLY_AS_MUCH * most, max(left, _NOTHING_LEFT), run.frames

    return sorted(runs, key=rank)


def _stretch(site: Site) -> Iterator[Hypothesis]:
    """More frames than an excursion has, between two breaks of which the second undoes the first."""
    window, other = site.window, site.detector.counterpart(site.step)
    if other is None or not site.within_unit or site.detector.step_strengths[other] < 1:
        return
    ends = [(site.step, other), (other, site.step)] if window.cyclic else [sorted((site.step, other))]
    into, out = min(ends, key=lambda pair: (pair[1] - pair[0]) % window.size)
    changes = [(step, int(window.ends[step])) for step in (into, out)]
    shots = [window.shot(into + 1 + offset) for offset in range((out - into) % window.size)]
    if (
        cosine(window.tables[1], *changes) >= _UNDOES
        or not LONGEST_EXCURSION < len(shots) < _MINORITY * window.size
    ):
        return
    drift = max(window.apart(into + 1, into + 1 + offset) for offset in range(len(shots)))
    is_card = all(map(_is_blank, shots)) or drift < _CARD * window.apart(into, out + 1)
    if is_card or site.source.unit.kind != "one-shot":  # a film may cut away to another shot, and back
        remedy = remedies.ReplaceFrames(unit=shots[0].unit.id, first=shots[0].frame, frames=len(shots))
        message = _message(shots, MEASURES[int(site.ratios.argmax())])
        yield Hypothesis(remedy, message, Size(len(shots), "frames"), doubtful=not is_card)


def _is_blank(shot: Shot) -> bool:
    return float(np.ptp(shot.look.image, axis=(0, 1)).max()) < _BLANK


def _astray(site: Site, stray: Stray) -> Iterator[Hypothesis]:
    shot, unit = site.window.shot(stray.at), site.window.shot(stray.at).unit.id
    if stray.partner is None:
        message = f"Frame {shot.frame} of {unit} does not belong: it is a copy of another frame."
        yield Hypothesis(
            remedies.ReplaceFrames(unit=unit, first=shot.frame, frames=1), message, Size(1, "frames")
        )
    elif (other := site.window.shot(stray.partner)).unit is shot.unit:
        first, second = sorted((shot.frame, other.frame))
        message = f"Frames {first} and {second} of {unit} are in each other's places."
        yield Hypothesis(
            remedies.SwapFrames(unit=unit, first=first, second=second), message, Size(2, "frames")
        )


def _is_seen(site: Site, into: int, frames: int) -> bool:
    """Whether the detector finds the steps into and out of these frames about as strong as this one."""
    least = max(_BOTH_ENDS * site.detector.step_strengths[site.step], 0.9)
    return any(
        e[:2] == (into % site.window.size, frames) and e.strength >= least for e in site.detector.excursions
    )


def _comes_back(site: Site, into: int, frames: int) -> bool:
    """Whether most of what makes this step a break is undone within the run. A creep or a lurch is not."""
    window, total = site.window, len(site.window.shots)
    if _is_seen(site, into, frames):
        return True
    if frames > max(window.size // 4, 1):
        return False
    undone = (
        window.tables[:, into % total, (into + frames + 1) % total] < _UNDONE * window.steps[:, site.step]
    )
    return bool(strength_of(site.ratios * undone) >= _MOSTLY * strength_of(site.ratios) > 0)


def _remedies(site: Site, shots: list[Shot], into: int) -> Iterator[Remedy]:
    unit, frames, window = shots[0].unit, len(shots), site.window
    first = (
        min(shots[0].frame, shots[-1].frame)
        if abs(shots[0].frame - shots[-1].frame) < frames
        else shots[0].frame
    )
    # Frames are spare if the ring says so, or if the motion on each side joins in one ordinary step.
    beside = [window.apart(step, step + 1) for step in (into - 1, into + frames + 1) if window.has(step)]
    joins = beside and window.apart(into, into + frames + 1) < 1.15 * min(beside) > 0.01
    # Where one step already leaves no overlap, two look no larger, and nothing can be told.
    tells = window.has(into - 2, into - 1) and window.apart(into - 2, into) > 1.35 * window.apart(
        into - 1, into
    )
    if site.spare == frames or (
        joins and tells and site.cycle is None and frames == 1 and _is_steady(beside)
    ):
        if first + frames == unit.length or first == 0:
            yield remedies.Trim(unit=unit.id, start=0 if first else frames, end=-frames if first else 0)
        elif first + frames < unit.length:
            yield remedies.DropFrames(unit=unit.id, first=first, frames=frames)
    yield remedies.ReplaceFrames(unit=unit.id, first=first, frames=frames)


def _is_steady(steps: list[float]) -> bool:
    return max(steps) < 1.25 * min(steps)


def _message(shots: list[Shot], measure: str) -> str:
    first, last = shots[0], shots[-1]
    frames = f"Frame {first.frame}" if first is last else f"Frames {first.frame} to {last.frame}"
    subject = f"{frames} of {first.unit.id} {'does' if first is last else 'do'} not belong"
    if all(map(_is_blank, shots)):
        return f"{subject}: the picture vanishes."
    return f"{subject}: {_SYMPTOMS.get(measure, 'the picture jumps')}, and then comes back."


def _region(site: Site, into: int, frames: int) -> Region | None:
    change = unusual_change(site.window, into, frames)
    box = cv2.boundingRect((change > 0.4 * change.max()).view(np.uint8))
    return Region(*site.grid.on_canvas((box[0], box[1], box[2], box[3]))) if box[2] else None


def covers(finding: Finding, point: Point) -> bool:
    """Whether this frame is one of a glitch's."""
    match finding.remedy:
        case (
            remedies.ReplaceFrames(first=first, frames=frames)
            | remedies.DropFrames(first=first, frames=frames)
        ):
            return (point.index - first) % point.unit.length < frames
        case remedies.SwapFrames(first=first, second=second):
            return point.index in (first, second)
        case remedies.Trim(start=start, end=end):
            return not start <= point.index < point.unit.length + end
    return False


def no_picture(unit: Unit, project: Project) -> Finding:
    remedy = remedies.ReplaceFrames(unit=unit.id, first=0, frames=unit.length)
    fix = f"{fix_for(remedy, project)} If it is meant to show nothing, approve it."
    return CAUSE.finding(
        f"{unit.id} has no picture at all.",
        fix,
        unit.id,
        Size(unit.length, "frames"),
        None,
        remedy,
    )


CAUSE = Cause(
    "glitch", "A few frames do not belong, or a unit has no picture.", harm=9, complexity=4, at_step=at_step
)
