"""`stall`: motion freezes for a frame."""

from aval_continuity.classify.phrases import crossing
from aval_continuity.project import Seam
from aval_continuity.results import Finding, Size


def finding(seam: Seam) -> Finding:
    message = f"Motion freezes for 1 frame {crossing(seam)}: both show the same picture."
    return Finding("stall", message, "Drop one of the two frames.", seam.origin.unit.id, Size(1, "frames"))
