"""Mistakes in how a whole ring was cut from its sheet, which no one facing shows."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

import numpy as np
from msgspec import structs

from aval_continuity import remedies
from aval_continuity.features.figure import figure_of
from aval_continuity.features.images import Image
from aval_continuity.features.steps.run import LONGEST
from aval_continuity.project import Unit
from aval_continuity.project.seams import loop_seam
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes import glitch
from aval_continuity.verdict.finding_log import Found
from aval_continuity.verdict.rings.detector import RingDetector
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import DOUBT, StepContext
from aval_continuity.verdict.steps.proofs import STILL, VISIBLE

_TURNS = Threshold(1.5, "times as much as the bodies turn, for the same frames taken the other way")
_ROUGHER = Threshold(1.5, "times the usual step of the loops, for that of the frames taken the other way")
_WORTH_A_LOOK = 0.8  # times as much, before each picture is centred
_LEAST = 4  # facings, and frames in each


def is_read_across(ring: RingDetector) -> bool:
    """Whether each loop has a frame of each facing in turn, as when a sheet's rows are taken for columns.

    Over a whole turn, any solid thing is as much to the left as to the right. So the mean of a facing is
    lopsided in a way of its own, and that of one pose from every side is not.
    """
    states, lengths = len(ring.clips), {clip.unit.length * clip.unit.loops for clip in ring.clips}
    is_whole = ring.ring.cyclic and ring.grid.has_outline and _LEAST <= len(ring.trusted) == states
    if not (is_whole and len(lengths) == 1 and _LEAST <= min(lengths) <= LONGEST):
        return False
    if ring.misfits.has_two_sides():
        return False
    frames = [clip.features(frame) for clip in ring.clips for frame in clip.frames]
    coarse = np.array([frame.coarse for frame in frames])
    rows = coarse.reshape(states, -1, *coarse.shape[1:])
    columns = coarse.reshape(-1, states, *coarse.shape[1:]).swapaxes(0, 1)
    if _turning(columns.mean(axis=1)) <= _WORTH_A_LOOK * _turning(rows.mean(axis=1)):
        return False
    if not STILL < _usual_step(columns) < _ROUGHER * _usual_step(rows):
        return False  # it may be one thing that is meant to go round, in each state
    others = [figure_of(frames[first::states]) for first in range(states)]
    now, then = (_turning(np.array([f.portrait for f in each if f])) for each in (ring.figures, others))
    return then > max(_TURNS * now, VISIBLE)


def _turning(pictures: Image) -> float:
    """How much they differ in how they are lopsided, as an RMS."""
    return float(np.sqrt((pictures - pictures[:, :, ::-1]).var(axis=0).mean()))


def _usual_step(loops: Image) -> float:
    return float(np.median(np.sqrt(np.square(np.diff(loops, axis=1)).sum(axis=(2, 3, 4)))))


def with_one_remedy(found: Sequence[Found], clips: Sequence[ReducedClip]) -> list[Found]:
    """Where most loops have the same bad frames at one end, those are spare in all or are lost from all."""
    by_name = {clip.unit.id: clip for clip in clips}
    alike: dict[range | None, dict[Finding, ReducedClip]] = defaultdict(dict)
    for _, finding in found:
        if finding.code == glitch.CAUSE.code and (clip := by_name.get(finding.unit or "")):
            alike[_bad_end(finding.remedy, clip.unit)][finding] = clip
    agreed = {}
    for bad, own in alike.items():
        if bad and 2 * len(own) > len(clips):
            are_spare = median(_seam_without(clip, bad) for clip in own.values()) < -DOUBT
            for finding, clip in own.items():
                redo = remedies.ReplaceFrames(unit=clip.unit.id, first=bad.start, frames=len(bad))
                remedy = glitch.without_end(clip.unit, bad) if are_spare else redo
                agreed[finding] = structs.replace(finding, remedy=remedy)
    return [(seam, agreed.get(finding, finding)) for seam, finding in found]


def _seam_without(clip: ReducedClip, frames: range) -> float:
    trimmed = clip.after(glitch.without_end(clip.unit, frames))
    return StepContext(loop_seam(clip.unit), trimmed, trimmed).strength


def _bad_end(remedy: remedies.Remedy | None, unit: Unit) -> range | None:
    match remedy:
        case remedies.Trim(start=start, end=end) if not (start and end):
            return range(start) or range(unit.length + end, unit.length)
        case remedies.ReplaceFrames(first=first, frames=frames) if first in (0, unit.length - frames):
            return range(first, first + frames) if frames < unit.length else None
    return None
