"""What the two sides of a step have in common."""

from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.images import Image, straight
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.steps.context import Pair, StepContext
from aval_continuity.verdict.steps.proofs import STILL, VISIBLE

EXACT = Threshold(0.45, "of the difference between two pictures that should be one, that a retouch may leave")
BELONGS = Threshold(0.7, "of the difference across a step, between frames that belong together", "geometry")
_STEADY = Threshold(0.8, "of one pair's difference, for the other's: what is meant grows", "geometry")
_SHARED = Threshold(
    0.7, "of the larger subject, that both must cover for those cells alone to be compared", "geometry"
)
_MOST_CELLS = 3000
_HELD = 3  # frames, at most


def unlike_twins(here: StepContext) -> list[Pair]:
    """Two pairs of frames that should each be one picture, and differ alike; or none."""
    pairs = here.twins(_HELD + 1)
    # On twos, the next pair is the first over again, and would agree with it about anything.
    moved = (pair for pair in pairs[1:] if max(map(FrameFeatures.apart_from, pair, pairs[0])) > STILL)
    pairs = [pairs[0], next(moved, pairs[1])] if len(pairs) > 1 else []
    gaps = [a.apart_from(b) for a, b in pairs]
    return pairs if pairs and min(gaps) > max(VISIBLE, _STEADY * max(gaps)) else []


def keeps_backdrop(here: StepContext) -> bool:
    """Whether both sides have the same backdrop, so that only the subject can be at fault."""
    backdrop = here.grid.backdrop
    return backdrop is not None and backdrop.is_alike_in(*(frame.image for frame in here.pair))


def colours_of(ours: FrameFeatures, theirs: FrameFeatures, subject_only: bool) -> tuple[Image, Image]:
    """A darker subject stands out less from its backdrop, so its own outline would skew the grade."""
    own, other = (
        frame.grid.inside(frame.cover)
        if subject_only
        else frame.image[..., 3] > 0.7 * frame.image[..., 3].max()
        for frame in (ours, theirs)
    )
    if (own & other).sum() > _SHARED * max(own.sum(), other.sum()):
        own = other = own & other
    first, second = (
        straight(cells[:: len(cells) // _MOST_CELLS + 1]) for cells in (ours.image[own], theirs.image[other])
    )
    return first, second
