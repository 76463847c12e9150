"""A unit's first or last frame that is sharper than the rest, as the picture that a generator was given is.

Reduced frames hide that, so it is judged on the pictures themselves.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2

from aval_continuity.measure.measurements import CloseUps
from aval_continuity.project import Point, Seam
from aval_continuity.project.seams import WINDOW, FrameKey, inside_seam
from aval_continuity.results import Finding, Size
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.causes import glitch, mismatch
from aval_continuity.verdict.causes.estimates.sides import EXACT
from aval_continuity.verdict.codecs.codec_noise import SHARPER, Picture
from aval_continuity.verdict.finding_log import FindingLog
from aval_continuity.verdict.footage import Footage
from aval_continuity.verdict.trial.diagnosis import NEARER

_FINE, _COARSE = 1, 3  # pixels of blur


class SharpEnd(NamedTuple):
    """It has so many `times` the fine detail of the rest."""

    point: Point
    times: float


def sharp_ends_at(seam: Seam, close_up: CloseUps) -> list[SharpEnd]:
    """Those of its two frames, if without them the sides would be nearer, and about equally sharp."""
    sides = [[close_up(key) for key in (*run[:2], run[-1])] for run in _runs(seam)]
    details = [list(map(_detail, side)) for side in sides]
    points = seam.origin, seam.entry
    sharp = [_is_an_end(point) and _falls(own) for point, own in zip(points, details, strict=True)]
    if not (any(sharp) and 1 / SHARPER < details[0][-1] / details[1][-1] < SHARPER):
        return []
    kept = [side[is_sharp] for side, is_sharp in zip(sides, sharp, strict=True)]
    steps = [(sides[at][0], kept[1 - at]) for at in (0, 1) if sharp[at]]
    left = cv2.norm(kept[0], kept[1])
    if not all(left < NEARER * cv2.norm(*step) and _differ_finely(*step) for step in steps):
        return []
    return [SharpEnd(points[at], details[at][0] / details[at][-1]) for at in (0, 1) if sharp[at]]


def frames_near(seam: Seam) -> list[FrameKey]:
    return [key for run in _runs(seam) for key in run]


def _runs(seam: Seam) -> tuple[list[FrameKey], list[FrameKey]]:
    """From the seam outwards. A codec hands a sharp frame's detail on to the next few."""
    return seam.origin.lead_in(WINDOW)[::-1], seam.entry.lead_out(WINDOW)


def _is_an_end(point: Point) -> bool:
    return point.unit.length > WINDOW and point.index in (0, point.unit.length - 1)


def _falls(details: Sequence[float]) -> bool:
    """Plainly, and most at once. The blur of a motion that sets out from rest comes slowly at first."""
    first, second, last = details[0], details[1], details[-1]
    return first > SHARPER * last and (first / second) ** (WINDOW - 1) > first / last


def _blurred(picture: Picture, sigma: float) -> cv2.typing.MatLike:
    return cv2.GaussianBlur(picture, (0, 0), sigma)


def _detail(picture: Picture) -> float:
    return cv2.norm(picture, _blurred(picture, _FINE)) + 1e-6


def _differ_finely(a: Picture, b: Picture) -> bool:
    return cv2.norm(_blurred(a, _COARSE), _blurred(b, _COARSE)) < EXACT * cv2.norm(a, b)


def name_sharp_ends(log: FindingLog, footage: Footage, seams: Sequence[Seam]) -> None:
    """In place of `mismatch`, and where AVAL's rule fails for no other cause.

    An encoding starts on a key frame, whichever that is, and so has none.
    """
    for seam in (seam for seam in seams if not (seam.is_cut or footage.project.encoding)):
        inner = {point: list(_step_within(point)) for point in (seam.origin, seam.entry)}
        near = [seam, *inner[seam.origin], *inner[seam.entry]]
        found = [finding for step in near for finding in log.findings[step.id]]
        if not (found or aval_rule.fails(aval_rule.kindest(footage.measured, seam))):
            continue
        if any(finding.code != mismatch.CAUSE.code or finding.remedy for finding in log.findings[seam.id]):
            continue
        for end in [] if footage.is_noise(seam) else footage.look(seam, sharp_ends_at, frames_near):
            for step in (seam, *inner[end.point]):
                log.findings[step.id] = [f for f in log.findings[step.id] if f.code != mismatch.CAUSE.code]
            if not any(glitch.covers(finding, end.point) for finding in log.about(end.point.unit)):
                log.add([(seam, _finding(end))])
            elif seam.is_within_unit:
                log.add([(seam, f) for f in log.about(end.point.unit) if glitch.covers(f, end.point)])


def _step_within(point: Point) -> Iterator[Seam]:
    if _is_an_end(point):
        yield inside_seam(point.unit, point.index or 1)


def _finding(end: SharpEnd) -> Finding:
    unit, frame = end.point.unit.id, end.point.index
    message = (
        f"Frame {frame} of {unit} is sharper than the rest, with {end.times:.1f}× the fine detail. "
        "It may be the picture that a generator was given."
    )
    remedy = glitch.without_end(end.point.unit, range(frame, frame + 1))
    return glitch.CAUSE.finding(message, "", unit, Size(1, "frames"), remedy=remedy)
