"""`mismatch`: something is broken, and no remedy that we can try mends it."""

import numpy as np

from aval_continuity.features.step_measures import MEASURES
from aval_continuity.project import Project
from aval_continuity.remedies.sentences import source_frames
from aval_continuity.results import Finding, Size
from aval_continuity.verdict.hypothesis import Cause
from aval_continuity.verdict.phrases import crossing
from aval_continuity.verdict.ring_detector import RingDetector
from aval_continuity.verdict.site import Site

_NAMES = {
    **dict.fromkeys(("fine", "coarse", "broad", "stillness", "untouched", "picture"), "picture"),
    **dict.fromkeys(("centre", "place", "across", "down"), "position"),
    **dict.fromkeys(("spread", "area", "size"), "size or outline"),
    **dict.fromkeys(("tint", "hue", "palette", "red", "blue", "saturation", "blacks"), "colour"),
    **dict.fromkeys(("stride", "pace"), "motion"),
    "levels": "exposure",
    "edges": "soft edges",
    "layers": "its colours from head to foot",
    "order": "pose",
    "mirror": "the way it faces, which looks mirrored",
}


def at_site(site: Site, project: Project) -> Finding:
    seam = site.seam
    measure = MEASURES[int(np.argmax([site.strength_in(name) for name in MEASURES]))]
    ratio = round(float(site.ratios[MEASURES.index(measure)]), 1)
    message = f"The two sides do not meet {crossing(seam)}"
    if ratio > 1:
        message += f": the {_NAMES.get(measure, measure)} changes {ratio:g}× as much as in any step nearby"
    elif site.detector.stutter(site.step, at_seam=site.at_seam):
        message = f"Motion halts {crossing(seam)}, and to drop the held frames would not mend it"
    origin, entry = (source_frames(project, p.unit, p.index, p.index + 1) for p in (seam.origin, seam.entry))
    fix = f"Look at {origin} and {entry}, and make them meet. If the jump is meant, approve it."
    blamed = site.source.unit if site.within_unit else site.likelier_at_fault
    return CAUSE.finding(f"{message}.", fix, blamed.id, Size(ratio, "ratio") if ratio > 1 else None)


def of_state(ring: RingDetector, state: int, project: Project) -> Finding:
    body = ring.clips[state].unit
    measure = max(ring.oddness, key=lambda name: ring.oddness[name].strengths[state])
    if measure == "copy":
        other = ring.clips[int(ring.oddness[measure].sizes[state])].unit
        message = f"{body.id} shows the same facing as {other.id}, and so does not fit its place in the ring."
    else:
        message = f"{body.id} does not fit its ring, above all in {_NAMES.get(measure, measure)}."
    frames = source_frames(project, body, 0, body.length)
    fix = f"Check that {frames} show the right facing, made as the others were. If so, approve its cuts."
    return CAUSE.finding(message, fix, body.id)


CAUSE = Cause("mismatch", "The two sides do not meet, and no smaller cause explains it.", harm=8)
