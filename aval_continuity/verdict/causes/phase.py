"""`phase`: a cycle jumps, because a loop starts elsewhere or a ring's portal is on the wrong frame."""

from collections.abc import Iterator

from aval_continuity import remedies
from aval_continuity.project import Seam, Unit
from aval_continuity.results import Finding, Size
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.phrases import frame_name
from aval_continuity.verdict.rings.detector import RingDetector
from aval_continuity.words import count


def in_ring(ring: RingDetector, state: int) -> Iterator[Hypothesis]:
    lead, body = ring.leads[state], ring.clips[state].unit
    if lead.strength < 1 or not lead.frames:
        return
    message = f"{body.id} is {_lead(lead.frames)} the rest of the ring, so the stride jumps on a turn."
    if lead.otherwise is not None:
        message += (
            f" Its left and right strides look alike, so the direction cannot be told: "
            f"it may be {_lead(lead.otherwise)} them instead."
        )
    remedy = remedies.StartAt(unit=body.id, frames=-lead.frames, otherwise=lead.otherwise and -lead.otherwise)
    yield Hypothesis(remedy, message, Size(abs(lead.frames), "frames"))


def of_loop(unit: Unit, frames: int) -> Finding:
    message = (
        f"{unit.id} starts at the wrong place in its cycle: what leads into it goes on at frame {frames}."
    )
    frames = min(frames, frames - unit.length, key=abs)
    return CAUSE.named(
        Hypothesis(remedies.StartAt(unit=unit.id, frames=frames), message, Size(abs(frames), "frames"))
    )


def _lead(frames: int) -> str:
    return f"{count(abs(frames), 'frame')} {'ahead of' if frames > 0 else 'behind'}"


def at_cut(ring: RingDetector, seam: Seam) -> Iterator[Hypothesis]:
    body, portal = seam.origin.unit, seam.origin.index
    if (frames := ring.stride_jump(seam)) and seam.edge and (port := seam.edge.start.source_port):
        message = (
            f"The stride jumps {count(abs(frames), 'frame')} {'ahead' if frames > 0 else 'back'} "
            f"on a turn from {frame_name(seam.origin)}. A portal is the last frame shown before the turn."
        )
        to = (portal + frames) % body.length
        remedy = remedies.MovePortal(unit=body.id, port=port, portal=portal, frames=frames, to=to)
        yield Hypothesis(remedy, message, Size(abs(frames), "frames"))


CAUSE = Cause(
    "phase",
    "A cycle jumps on the way into a loop, or out of it.",
    harm=4,
    complexity=3,
    in_ring=in_ring,
    at_cut=at_cut,
)
